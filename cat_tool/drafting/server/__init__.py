"""The engine process, which serves the line protocol."""
