"""The phrase-based decoder: translation option collection, future costs and stack search."""
