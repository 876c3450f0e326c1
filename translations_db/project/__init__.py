"""Project file storage: transactions and repositories."""
