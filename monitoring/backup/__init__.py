"""Saves a whole installation as one file, and loads it into an empty one."""
