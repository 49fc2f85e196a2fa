"""From satellite scenes to NDVI per parcel."""
