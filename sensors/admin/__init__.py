"""The admin pages of sensors."""
