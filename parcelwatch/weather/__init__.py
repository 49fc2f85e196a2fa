"""Weather readings: what they mean, which to trust, and their hourly form."""
