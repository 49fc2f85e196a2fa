"""Coffee rust in the service."""
