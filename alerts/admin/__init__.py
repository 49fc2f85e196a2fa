"""The admin pages of alerts."""
