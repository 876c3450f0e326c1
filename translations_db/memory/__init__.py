"""Translation memory and termbase storage: the protocols and their SQLite implementation."""
