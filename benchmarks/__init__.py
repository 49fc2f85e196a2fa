"""Measurements against the alternatives. docs/speed.md gives the commands and timings."""
