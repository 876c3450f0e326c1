"""Alembic revisions for each file kind, and the code that runs and generates them."""
