"""Creating projects, adding and exporting documents, and selecting backups."""
