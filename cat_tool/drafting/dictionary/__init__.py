"""Bilingual dictionaries, whose entries are available to every MT engine."""
