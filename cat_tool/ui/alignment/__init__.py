"""The page for aligning past translations and reviewing the result."""
