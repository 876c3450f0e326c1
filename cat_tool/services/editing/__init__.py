"""Segment edits with undo, drafting, search and QA checks."""
