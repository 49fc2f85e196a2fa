"""Turns satellite scenes into stored signals and pictures."""
