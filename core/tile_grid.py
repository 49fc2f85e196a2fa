"""Where things lie on the world map: in which XYZ tile, cell and pixel."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.places import Box
from core.vector_tiles import EXTENT, Integers

PLACE_BITS = 32  # a place is a tile of this zoom
CELL_BITS = 6  # a cell is a tile of a zoom higher by this
CELLS_ACROSS = 2**CELL_BITS


class Tile(NamedTuple):
    zoom: int
    x: int
    y: int

    def box(self, margin: float = 1 / CELLS_ACROSS) -> Box:
        """`margin` is a share of the tile's width."""
        edges = np.array([-margin, 1 + margin])
        across, down = (self.x + edges) / 2**self.zoom, (self.y + edges) / 2**self.zoom
        west, east = (across * 360 - 180).tolist()
        north, south = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * down)))).tolist()
        return west, south, east, north

    def cells_around(self) -> NDArray[np.uint64]:
        """The sorted `z_order` numbers of its cells and of one more on each side."""
        axes = (np.arange(-1, CELLS_ACROSS + 1) + at * CELLS_ACROSS for at in (self.x, self.y))
        on_earth = (axis[(axis >= 0) & (axis < CELLS_ACROSS << self.zoom)] for axis in axes)
        return np.sort(z_order(*np.meshgrid(*on_earth)), axis=None)

    def pixels(self, *shares: NDArray[Any]) -> list[Integers]:
        """`shares` are as `mercator` gives them."""
        axes = zip(shares, (self.x, self.y), strict=True)
        return [np.rint((share * 2**self.zoom - at) * EXTENT).astype(int) for share, at in axes]


def mercator(longitude: NDArray[Any], latitude: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Shares of the world map's width and height, from its top left corner."""
    return longitude / 360 + 0.5, 0.5 - np.arcsinh(np.tan(np.radians(latitude))) / (2 * np.pi)


def places(longitude: NDArray[Any], latitude: NDArray[Any]) -> list[Integers]:
    shares = mercator(longitude, latitude)
    return [(share * 2**PLACE_BITS).clip(0, 2**PLACE_BITS - 1).astype("u4") for share in shares]


def z_order(x: Integers, y: Integers) -> NDArray[np.uint64]:
    """Interleaves the bits of two numbers below 2**32."""
    spread = np.array([x, y], "u8")
    for shift in 16, 8, 4, 2, 1:
        spread |= spread << shift
        spread &= (2**64 - 1) // (2**shift + 1)  # `shift` ones and zeros in turn
    return spread[0] << 1 | spread[1]
