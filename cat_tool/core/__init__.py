"""Basic types and utilities: tagged text, segmentation, languages, errors and file access."""
