"""The built-in MT engines. Each has a `FACTORY`, which pyproject.toml registers."""
