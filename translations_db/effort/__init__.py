"""Storage for post-editing effort: edit intervals, edit metrics, bands and ratings."""
