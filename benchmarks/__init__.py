"""Measurements against the alternatives. docs/benchmarks.md gives the commands and figures."""
