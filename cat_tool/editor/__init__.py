"""The editor without Qt: its state, segment cache and draft scheduling."""
