"""The Memory page, and the dialogs for imports, memories and MT engines."""
