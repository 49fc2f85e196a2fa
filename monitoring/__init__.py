"""Wires the service together: settings, URLs, command line and embedded services."""
