"""A suffix-array phrase table: phrase pairs are extracted from the corpus on demand."""
