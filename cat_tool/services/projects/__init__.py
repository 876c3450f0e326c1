"""Project lifecycle: documents, linked memories, local settings and backups."""
