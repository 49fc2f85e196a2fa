"""The risks' tiles, as `parcels.tiles` draws them, but from the index."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core import vector_tiles
from core.bulk import Columns
from core.tile_grid import CELL_BITS, PLACE_BITS, Tile, mercator
from parcels.tiles import draw_outlines, outline_limit
from sensors.areas import Boxes
from sensors.index.keeping import current_index
from sensors.index.levels import RUST_LEVELS, id_at
from sensors.index.selection import Mask, Question, Selection
from sensors.models.risks import URGENCY

AGE_BITS = 26  # which leaves 6 for the urgency and the rust level
LAST_AGE = 2**AGE_BITS - 1
LEVEL_WORDS = [None, *(level.word for level in URGENCY)]
UNRATED = LEVEL_WORDS.index("unknown")


class Features(NamedTuple):
    columns: Columns
    as_outlines: bool


def index_tile(organisation_id: int, question: Question, tile: Tile, *, unrated: bool) -> bytes:
    window = Boxes([tile.box()])
    # Cells pick their own parcels by place.
    rough = outline_limit(tile.zoom) == 0 and not question.areas
    with current_index(organisation_id) as index:
        chosen = Selection(index, question, window, rough=rough)
        layers = {"risks": _risks(chosen, tile)}
        if unrated:
            layers["unrated"] = _unrated(chosen, tile)
    return b"".join(_layer(name, features, tile) for name, features in layers.items())


def _risks(chosen: Selection, tile: Tile) -> Features:
    """Each parcel has its most urgent risk, and then its latest."""
    scores = np.zeros(len(chosen.parcels), np.uint8)
    for kind, is_chosen in chosen.risks.items():
        score = chosen.column(kind, "urgency") * 8 + chosen.column(kind, "level_high")
        np.maximum(scores, score * is_chosen, out=scores)
    at, features = _placed(chosen, scores, tile)
    rows, columns = chosen.rows_at(at), features.columns
    columns |= {name: np.zeros(len(at), int) for name in ("id", "urgency", *RUST_LEVELS)}
    for kind, is_chosen in chosen.risks.items():
        own = {name: column[rows] for name, column in chosen.levels.kinds[kind].items()}
        own["id"] = id_at(own["position"])
        is_later = (own["urgency"] == columns["urgency"]) & (own["id"] > columns["id"])
        wins = is_chosen[at] & ((own["urgency"] > columns["urgency"]) | is_later)
        for name in own.keys() & columns.keys():
            columns[name][wins] = own[name][wins]
    return features


def _unrated(chosen: Selection, tile: Tile) -> Features:
    at, features = _placed(chosen, chosen.unrated().view(np.uint8), tile)
    features.columns.update(id=features.columns["pk"], urgency=np.full(len(at), UNRATED))
    return features


def _placed(chosen: Selection, scores: NDArray[np.uint8], tile: Tile) -> tuple[NDArray, Features]:
    """Of the parcels with a score, all as outlines, or else the highest in each cell."""
    limit, is_shown = outline_limit(tile.zoom), scores > 0
    as_outlines = limit is None or np.count_nonzero(is_shown) <= limit
    if as_outlines:
        at = np.flatnonzero(is_shown)
        counts = np.ones(len(at), int)
    else:
        at, counts = _cells(chosen, scores, is_shown, tile)
    rows, names = chosen.rows_at(at), ("pk", "name", "longitude", "latitude")
    columns = {name: chosen.land.columns[name][rows] for name in names}
    return at, Features(columns | {"count": counts}, bool(as_outlines))


def _cells(
    chosen: Selection, scores: NDArray[np.uint8], is_shown: Mask, tile: Tile
) -> tuple[NDArray, NDArray]:
    zoom, land = tile.zoom + CELL_BITS, chosen.land
    finer = 2 * (PLACE_BITS - zoom)
    firsts = tile.cells_around() << finer
    places = land.columns["place"][chosen.rows]
    starts = places.searchsorted(firsts)
    ends = places.searchsorted(firsts | (1 << finer) - 1, "right")
    # Every other slice is a gap between two cells.
    if not len(cuts := np.column_stack([starts, ends])[starts < ends].ravel()):
        return cuts, cuts
    part, cuts = slice(cuts[0], cuts[-1]), cuts[:-1] - cuts[0]
    # The score and then a lower id, in one number, so that the highest also tells its row.
    ranks = scores[part].astype(np.uint32)
    ranks <<= AGE_BITS
    ranks -= land.ages[chosen.rows][part] * is_shown[part]
    best = np.maximum.reduceat(ranks, cuts)[::2].astype(int)
    counts = np.add.reduceat(is_shown[part], cuts, dtype=np.int32)[::2]
    rows = land.by_age[-best[counts > 0] & LAST_AGE].astype(int)
    at = rows if isinstance(chosen.rows, slice) else chosen.rows.searchsorted(rows)
    return at, counts[counts > 0]


def _layer(name: str, features: Features, tile: Tile) -> bytes:
    columns = features.columns
    if not len(columns["pk"]):
        return b""
    if features.as_outlines:
        drawn, shapes = draw_outlines(columns["pk"], tile)
        columns = {key: column[drawn] for key, column in columns.items()}
    else:
        centres = mercator(columns["longitude"], columns["latitude"])
        shapes = vector_tiles.points(*tile.pixels(*centres))
    properties = {
        "parcel_id": vector_tiles.texts(vector_tiles.Strings.of(columns["name"].tolist())),
        "parcel": vector_tiles.counts(columns["pk"]),
        "level": vector_tiles.words(columns["urgency"], LEVEL_WORDS),
        "count": vector_tiles.counts(columns["count"]),
    }
    for key in RUST_LEVELS:
        if key in columns and (is_known := columns[key] > 0).any():
            positions, values = vector_tiles.counts((columns[key] - 1).clip(0))
            positions = np.where(is_known, positions, vector_tiles.ABSENT)
            properties[key] = vector_tiles.Property(positions, values)
    return vector_tiles.layer(name, columns["id"], shapes, properties)
