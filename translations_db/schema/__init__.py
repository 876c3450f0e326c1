"""SQLAlchemy table definitions. Table and column names are part of each file format."""
