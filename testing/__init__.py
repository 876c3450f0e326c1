"""Drivers, data generators and fuzzers that both the tests and the benchmarks use."""
