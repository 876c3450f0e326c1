"""The main window, its start-up, settings dialogs and background maintenance."""
