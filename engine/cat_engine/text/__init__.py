"""Tokenization, vocabulary, corpus arrays, recasing and detokenization."""
