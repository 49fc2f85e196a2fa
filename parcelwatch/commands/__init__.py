"""The commands that work on files alone."""
