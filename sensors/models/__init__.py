from sensors.models.brokers import Broker
from sensors.models.devices import Device, Reading
from sensors.models.frost import FrostForecast, FrostModel, Outlook
from sensors.models.risks import Level, Risk, RiskChange, Site
from sensors.models.rust import (
    IncidenceModel,
    RustAnswer,
    RustRound,
    RustScheme,
    ScoutingRecord,
    WeatherCell,
)
from sensors.models.soil import Correction, Irrigation, SoilCycle, SoilProfile

__all__ = [
    "Broker",
    "Correction",
    "Device",
    "FrostForecast",
    "FrostModel",
    "IncidenceModel",
    "Irrigation",
    "Level",
    "Outlook",
    "Reading",
    "Risk",
    "RiskChange",
    "RustAnswer",
    "RustRound",
    "RustScheme",
    "ScoutingRecord",
    "Site",
    "SoilCycle",
    "SoilProfile",
    "WeatherCell",
]
