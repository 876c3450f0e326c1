"""Reusable widgets, dialogs, theming and background tasks, independent of any open project."""
