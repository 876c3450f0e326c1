"""Match analysis, effort tracking and reports, and draft scores."""
