"""Import and export formats for translation memories and glossaries."""
