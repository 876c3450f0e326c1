"""Translation memory matching: scores, ranking and adaptation of matches."""
