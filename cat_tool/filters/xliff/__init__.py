"""XLIFF 1.0 to 2.2, and the dialects of Trados, memoQ and Phrase."""
