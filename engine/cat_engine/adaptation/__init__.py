"""Online adaptation: the state that is learned from confirmed units."""
