"""Organisations, access, audit and pending work."""
