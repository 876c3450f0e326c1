"""Exports, client reviews, and project and return packages."""
