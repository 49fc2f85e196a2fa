"""Runs the library on stored seasons: tile by tile for a run, one tile for an amendment."""
