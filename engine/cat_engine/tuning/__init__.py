"""Tuning of the log-linear feature weights on a dev set."""
