"""The Effort and Replay pages and their dialogs."""
