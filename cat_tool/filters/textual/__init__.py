"""Parsers for text-based formats: HTML, Markdown, subtitles and plain text."""
