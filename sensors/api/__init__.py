"""The REST API of sensors and risks."""
