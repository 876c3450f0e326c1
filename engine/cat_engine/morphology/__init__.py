"""Inflection of learned terms, and agreement of the words next to them."""
