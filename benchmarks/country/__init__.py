"""A whole country of synthetic parcels, through the real service."""
