"""The names of the markers, apart from the numerics so that importing them is instant."""

from enum import StrEnum


class Marker(StrEnum):
    MOWING = "mowing"
    BARE_SOIL = "bare_soil"
    HARVEST = "harvest"
    NO_FARMING = "no_farming"
    NOT_UNIFORM = "not_uniform"
