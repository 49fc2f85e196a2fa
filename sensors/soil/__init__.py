"""Soil probes in the service: their cycles, their schedule, and the risk to their parcels."""
