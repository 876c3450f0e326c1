"""The services and actions shared by the pages and panels of an open project."""
