"""A column of soil in layers, for synthetic probes: water enters, drains and is taken up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LAYER_CM = 10  # so that a millimetre of water is one volumetric percent of a layer
TICKS_PER_HOUR = 4
TICKS_PER_DAY = 24 * TICKS_PER_HOUR
EASY_SHARE = 0.5  # of the available water, which roots take without stress (FAO-56)
SEEPAGE = 0.001  # of the difference between neighbouring layers, in a tick


@dataclass(frozen=True)
class Soil:
    """Moistures are in volumetric percent."""

    wilting: float
    capacity: float
    saturation: float
    drain_hours: float  # in which a layer loses most of its water above capacity
    bypass: float  # the share of arriving water that runs down cracks and root channels


SOILS = (
    Soil(7, 19, 38, 0.5, 0.2),  # loamy sand
    Soil(10, 24, 41, 0.8, 0.25),  # sandy loam
    Soil(13, 30, 44, 1.3, 0.3),  # loam
    Soil(21, 37, 48, 2.0, 0.4),  # clay loam
)


class Column:
    def __init__(self, soil: Soil, layers: int, root_scale_cm: float) -> None:
        self.soil = soil
        self.centres_cm = (np.arange(layers) + 0.5) * LAYER_CM
        roots = np.exp(-self.centres_cm / root_scale_cm)
        self.roots = roots / roots.sum()
        self.moisture = soil.capacity - 20 * self.roots
        self.lost_mm = 0.0  # by drainage and runoff
        self.taken_mm = 0.0

    @property
    def deficit_mm(self) -> float:
        return float(np.maximum(self.soil.capacity - self.moisture, 0).sum())

    def run(self, water_mm: Floats, demand_mm: Floats, sealed_ticks: int = 0) -> Floats:
        """Moisture [tick, layer] as each tick begins. Nothing leaves the bottom while sealed."""
        soil, wet, roots = self.soil, self.moisture.tolist(), self.roots.tolist()
        draining = 1 - float(np.exp(-1 / (soil.drain_hours * TICKS_PER_HOUR)))
        stress_span = (1 - EASY_SHARE) * (soil.capacity - soil.wilting)
        history = []
        for tick, (water, demand) in enumerate(np.column_stack([water_mm, demand_mm]).tolist()):
            history.append(wet.copy())
            flow = water * (1 - soil.bypass)
            for layer, share in enumerate(roots):
                held = wet[layer] + flow + water * soil.bypass * share
                taken = demand * share * min(max(held - soil.wilting, 0) / stress_span, 1)
                held -= taken
                flow = max(held - soil.capacity, 0) * draining
                if layer + 1 < len(wet):
                    flow += SEEPAGE * (held - wet[layer + 1])
                    flow = min(flow, soil.saturation - wet[layer + 1])
                elif tick < sealed_ticks:
                    flow = 0
                wet[layer] = min(held - flow, soil.saturation)
                self.taken_mm += taken
                self.lost_mm += held - flow - wet[layer]
            self.lost_mm += flow
        self.moisture = np.array(wet)
        return np.array(history)

    def at_depths(self, history: Floats, depths_cm: Floats) -> Floats:
        weights = [np.interp(depths_cm, self.centres_cm, row) for row in np.eye(len(self.roots))]
        return history @ np.array(weights)
