"""Real PostGIS and Valkey servers that Parcelwatch installs and runs for itself."""
