from sensors.models.brokers import Broker
from sensors.models.devices import Device, Reading
from sensors.models.frost import FrostForecast, FrostModel, Outlook
from sensors.models.risks import Level, Risk, Site

__all__ = [
    "Broker",
    "Device",
    "FrostForecast",
    "FrostModel",
    "Level",
    "Outlook",
    "Reading",
    "Risk",
    "Site",
]
