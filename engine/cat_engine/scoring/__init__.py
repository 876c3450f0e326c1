"""Automatic evaluation metrics for machine translation."""
