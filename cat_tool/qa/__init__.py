"""QA checks that compare a segment's target with its source."""
