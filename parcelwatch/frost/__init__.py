"""Frost forecasts from the readings of one station."""
