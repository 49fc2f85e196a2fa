"""Stations, probes, their readings, and the risks that they show for each parcel."""
