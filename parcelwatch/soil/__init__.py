"""Soil probes: wetting cycles, their validity, and when to water next."""
