"""The Translate and Review pages: the segment grid, its editor and their controllers."""
