"""Brings files into the database: all of a file, or none of it."""
