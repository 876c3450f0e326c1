"""Benchmarks of translation quality, speed and robustness."""
