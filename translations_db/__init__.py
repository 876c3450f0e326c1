"""SQLite storage for projects, translation memories and the local key log."""
