"""Storage for project packages: building, merging and pending conflicts."""
