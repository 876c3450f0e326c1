"""The command-line interface: argument parsing and output around the service layer."""
