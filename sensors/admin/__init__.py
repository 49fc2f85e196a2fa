"""The admin pages of sensors."""

from sensors.admin import devices

__all__ = ["devices"]
