"""Readers that turn the files users bring into checked tables."""
