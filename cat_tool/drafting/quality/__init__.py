"""Quality estimation: selects a segment's draft, and shows or withholds it."""
