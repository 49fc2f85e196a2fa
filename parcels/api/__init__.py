"""The REST API of claim monitoring."""
