"""Phrase-based statistical machine translation with online adaptation."""
