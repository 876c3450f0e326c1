"""Training, installation, export and evaluation of MT models."""
