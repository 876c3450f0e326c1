"""Parsers for Office Open XML and OpenDocument files."""
