"""Timings of every interface, as one table: `python -m benchmarks --help`."""
