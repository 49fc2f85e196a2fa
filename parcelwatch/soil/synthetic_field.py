"""An invented field, one turn of watering at a time, with the faults that spoil a cycle."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from parcelwatch.soil.water_balance import (
    LAYER_CM,
    SOILS,
    TICKS_PER_DAY,
    TICKS_PER_HOUR,
    Column,
    Floats,
)

FAULT_CHANCE = 0.3
RAIN_CHANCE = 0.12
SHOWER_CHANCE_PER_DAY = 0.06
CANOPY_MM = 1.5  # a shower of up to this much wets only the leaves


class Fault(StrEnum):
    NO_UPTAKE = "no_uptake"
    WATERLOGGED = "waterlogged"
    STUCK = "stuck"
    JUMP = "jump"
    GAP = "gap"
    ABORTED = "aborted"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Style:
    days_apart: tuple[int, int]
    hours: tuple[float, float]
    excess: tuple[float, float]  # the water given, as a multiple of what the soil lacks
    wetted_share: float = 1.0  # of the ground; roots draw all their water from that part


STYLES = {
    "sprinkler": Style((4, 7), (4, 10), (1.0, 1.4)),
    "drip": Style((1, 2), (2, 6), (1.0, 1.3), wetted_share=0.2),
    "pivot": Style((3, 4), (0.75, 2.5), (0.95, 1.25)),
    "flood": Style((7, 9), (2, 6), (1.3, 2.0)),
}


@dataclass(frozen=True)
class Turn:
    """Ticks count from the turn's first water."""

    moisture: Floats  # [tick, depth], as a perfect sensor would read it
    rain_mm: Floats
    wettings: list[tuple[int, int]]  # the fault belongs to the first
    is_rain: bool
    fault: Fault | None


class Field:
    def __init__(
        self, rng: np.random.Generator, style: Style, depths_cm: Floats, faults: bool
    ) -> None:
        self.rng, self.style, self.depths_cm = rng, style, depths_cm
        layers = int(max(depths_cm.max(), 60) // LAYER_CM) + 2
        self.column = Column(SOILS[rng.integers(len(SOILS))], layers, rng.uniform(30, 55))
        self.daily_mm = rng.uniform(3.5, 6) / style.wetted_share
        self.usual_days = int(rng.integers(style.days_apart[0], style.days_apart[1] + 1))
        self.usual_hour = rng.uniform(0, 24)
        self.usual_hours = rng.uniform(*style.hours)
        self.is_drip = style.wetted_share < 1
        self.pulses = int(rng.choice([1, 3, 4, 6])) if self.is_drip else 1
        self.fault_chance = FAULT_CHANCE if faults else 0
        self.tick = 0  # since the first midnight

    def lead_in(self) -> Turn:
        """Drying, until the first irrigation."""
        ticks = TICKS_PER_DAY + round(self.usual_hour * TICKS_PER_HOUR)
        dry = np.zeros(ticks)
        return Turn(self._run(dry, self._demand_mm(ticks)), dry, [], False, None)

    def next_turn(self) -> Turn:
        rng, ticks = self.rng, self._ticks_to_next_turn()
        is_rain = rng.random() < RAIN_CHANCE
        fault = self._fault(is_rain)
        usual_mm = self.daily_mm * self.usual_days
        amount_mm = max(self.column.deficit_mm, 0.7 * usual_mm) * rng.uniform(*self.style.excess)
        flow = self._rainfall() if is_rain else self._irrigation()
        demand_mm, sealed_ticks = self._demand_mm(ticks), 0
        wettings = [(0, len(flow))]
        if fault == Fault.NO_UPTAKE:
            demand_mm *= rng.uniform(0, 0.08)
        elif fault == Fault.WATERLOGGED:
            soil, sealed_ticks = self.column.soil, int(ticks * rng.uniform(0.6, 0.8))
            amount_mm += (soil.saturation - soil.capacity) * len(self.column.roots)
            demand_mm[:sealed_ticks] *= 0.1  # roots without air hardly drink
        elif fault == Fault.ABORTED:
            share = rng.uniform(0.15, 0.3)
            flow, amount_mm = flow[: max(round(len(flow) * share), 1)], amount_mm * share
            wettings = [(0, len(flow))]
        elif fault == Fault.INTERRUPTED:
            cut, pause = len(flow) // 2, round(rng.uniform(10, 20) * TICKS_PER_HOUR)
            flow = np.insert(flow, cut, np.zeros(pause))
            wettings = [(0, cut), (cut + pause, len(flow))]
        water_mm = np.pad(flow / flow.sum() * amount_mm, (0, ticks - len(flow)))
        rain_mm = water_mm * is_rain + self._showers_mm(ticks)
        return Turn(self._run(water_mm, demand_mm, sealed_ticks), rain_mm, wettings, is_rain, fault)

    def _run(self, water_mm: Floats, demand_mm: Floats, sealed_ticks: int = 0) -> Floats:
        self.tick += len(water_mm)
        history = self.column.run(water_mm, demand_mm, sealed_ticks)
        return self.column.at_depths(history, self.depths_cm)

    def _ticks_to_next_turn(self) -> int:
        days = np.clip(self.usual_days + self.rng.choice([-1, 0, 0, 0, 1]), *self.style.days_apart)
        late_hours = self.rng.uniform(-1, 1) * (0.5 if self.is_drip else 6)
        days = self.usual_days if self.is_drip else days
        return round(days * TICKS_PER_DAY + late_hours * TICKS_PER_HOUR)

    def _fault(self, is_rain: bool) -> Fault | None:
        if self.rng.random() >= self.fault_chance:
            return None
        fault = list(Fault)[self.rng.integers(len(Fault))]
        if is_rain and fault in (Fault.ABORTED, Fault.INTERRUPTED):
            return None
        # A pause in drip irrigation is only another pulse.
        return None if self.is_drip and fault == Fault.INTERRUPTED else fault

    def _irrigation(self) -> Floats:
        ticks = max(round(self.usual_hours * self.rng.uniform(0.85, 1.15) * TICKS_PER_HOUR), 2)
        pulse = np.ones(max(ticks // self.pulses, 1))
        return np.trim_zeros(np.tile(np.pad(pulse, (0, TICKS_PER_HOUR)), self.pulses))

    def _rainfall(self) -> Floats:
        hours = self.rng.integers(2, 9 if self.is_drip else 15)
        return np.repeat(self.rng.gamma(1.5, size=hours), TICKS_PER_HOUR)

    def _showers_mm(self, ticks: int) -> Floats:
        falls = self.rng.random(ticks) < SHOWER_CHANCE_PER_DAY / TICKS_PER_DAY
        return falls * self.rng.uniform(0.2, CANOPY_MM, ticks)

    def _demand_mm(self, ticks: int) -> Floats:
        """Half a sine from 06:00 to 18:00, under each day's own weather."""
        days = (self.tick + np.arange(ticks)) / TICKS_PER_DAY
        sun = np.maximum(-np.cos(2 * np.pi * days), 0) * np.pi / TICKS_PER_DAY
        day = days.astype(int) - int(days[0])
        weather = np.clip(self.rng.normal(1, 0.2, day[-1] + 1), 0.4, 1.4)[day]
        demand_mm: Floats = self.daily_mm * sun * weather * (1 + 0.2 * np.sin(days / 25))
        return demand_mm
