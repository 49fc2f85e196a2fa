"""What every app's REST API shares: access, paging, errors and GeoJSON."""
