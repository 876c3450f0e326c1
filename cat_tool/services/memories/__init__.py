"""Creation of translation memories, and import of units and terms."""
