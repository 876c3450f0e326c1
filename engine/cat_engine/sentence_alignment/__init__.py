"""Sentence alignment of parallel documents, in numpy only: nothing is compiled."""
