"""Fuzzy match and concordance search over a translation memory."""
