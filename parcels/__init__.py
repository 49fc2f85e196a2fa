"""Parcels, claims, signals, scoring runs and reviews."""
