"""Sentence and word alignment of existing translations."""
