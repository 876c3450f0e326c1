"""Post-editing effort: key events, metrics and reports."""
