"""File filters: extraction and merging for documents, bilingual files and memory files."""
