from sensors.models.brokers import Broker
from sensors.models.devices import Device, Reading
from sensors.models.frost import FrostForecast, FrostModel, Outlook
from sensors.models.risks import Level, Risk, Site
from sensors.models.soil import Correction, Irrigation, SoilCycle, SoilProfile

__all__ = [
    "Broker",
    "Correction",
    "Device",
    "FrostForecast",
    "FrostModel",
    "Irrigation",
    "Level",
    "Outlook",
    "Reading",
    "Risk",
    "Site",
    "SoilCycle",
    "SoilProfile",
]
