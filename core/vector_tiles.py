"""Writes layers of Mapbox Vector Tiles 2.1 from arrays, with no Python for each feature."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]

EXTENT = 4096
POINT, POLYGON = 1, 3
MOVE_TO, LINE_TO, CLOSE_PATH = 1, 2, 7
ABSENT = -1
# Protocol Buffers' keys: a field's number times 8, plus 2 if a length follows.
TILE_LAYER = 26
LAYER_NAME, LAYER_FEATURE, LAYER_KEY, LAYER_VALUE = 10, 18, 26, 34
LAYER_EXTENT, LAYER_VERSION = 40, 120
FEATURE_ID, FEATURE_TAGS, FEATURE_TYPE, FEATURE_GEOMETRY = 8, 18, 24, 34
VALUE_TEXT, VALUE_UNSIGNED = 10, 40


class Strings(NamedTuple):
    """Byte strings, end to end."""

    data: NDArray[np.uint8]
    lengths: Integers

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        encoded = [text.encode() for text in texts]
        return cls(np.frombuffer(b"".join(encoded), "u1"), np.array([*map(len, encoded)], int))


class Property(NamedTuple):
    """For each feature a position in `values`, or `ABSENT`."""

    positions: Integers
    values: Strings


class Shapes(NamedTuple):
    kinds: Integers
    commands: Strings


def texts(strings: Strings) -> Property:
    return Property(np.arange(len(strings.lengths)), _field(VALUE_TEXT, strings))


def words(codes: Integers, vocabulary: Sequence[str | None]) -> Property:
    """A feature whose word is None lacks the property."""
    present = np.flatnonzero(np.bincount(codes)).tolist()
    used = {code: word for code in present if (word := vocabulary[code]) is not None}
    positions = np.full(len(vocabulary), ABSENT)
    positions[list(used)] = np.arange(len(used))
    values = Strings.of(list(used.values()))
    return Property(positions[codes], _field(VALUE_TEXT, values))


def counts(numbers: Integers) -> Property:
    distinct, positions = np.unique(numbers, return_inverse=True)
    return Property(positions, _varints(VALUE_UNSIGNED, distinct))


def points(x: Integers, y: Integers) -> Shapes:
    return Shapes(np.full(len(x), POINT), _varints(MOVE_TO + 8, _zigzag(x), _zigzag(y)))


def polygons(
    x: Integers, y: Integers, ring: Integers, is_shell: NDArray[np.bool_], owner: Integers
) -> tuple[Integers, Shapes]:
    """The owners that are large enough to draw, and their shapes.

    Each vertex names its closed `ring`. Rings come in order of `owner`, a shell before its holes.
    """
    # This leaves out repeats, and each ring's last vertex, which is its first again.
    steps = np.flatnonzero((np.diff(ring) == 0) & ((np.diff(x) != 0) | (np.diff(y) != 0)))
    areas = np.bincount(ring[steps], (x[:-1] * y[1:] - x[1:] * y[:-1])[steps], len(owner))
    is_drawn = (areas != 0) & (areas[is_shell] != 0)[np.cumsum(is_shell) - 1]
    steps = steps[is_drawn[ring[steps]]]
    sizes = np.bincount(ring[steps], minlength=len(owner))[is_drawn]
    ends = np.cumsum(sizes)
    starts, at = ends - sizes, np.arange(len(steps))

    # Readers tell a shell from a hole by the way it turns.
    is_backwards = np.repeat(((areas > 0) != is_shell)[is_drawn], sizes)
    steps = steps[np.where(is_backwards, np.repeat(starts + ends - 1, sizes) - at, at)]
    owners, first_rings = np.unique(owner[is_drawn], return_index=True)
    firsts = starts[first_rings]
    moves = []
    for axis in x[steps], y[steps]:
        move = np.diff(axis, prepend=0)
        move[firsts] = axis[firsts]
        moves.append(_zigzag(move))
    before, after = np.full((2, len(steps)), ABSENT, "i4")
    before[starts], before[starts + 1] = MOVE_TO + 8, LINE_TO + 8 * (sizes - 1)
    after[ends - 1] = CLOSE_PATH + 8
    data, lengths = _varints(before, *moves, after)
    return owners, Shapes(
        np.full(len(owners), POLYGON), Strings(data, np.add.reduceat(lengths, firsts))
    )


def joined(*parts: Shapes) -> Shapes:
    kinds, commands = zip(*parts, strict=True)
    return Shapes(np.concatenate(kinds), Strings(*map(np.concatenate, zip(*commands, strict=True))))


def layer(name: str, ids: Integers, shapes: Shapes, properties: Mapping[str, Property]) -> bytes:
    """A tile is its layers, end to end."""
    tags, known = [], 0
    for key, (positions, values) in enumerate(properties.values()):
        tags += [np.where(positions == ABSENT, ABSENT, tag) for tag in (key, positions + known)]
        known += len(values.lengths)
    tagged, commands = _varints(*tags), shapes.commands
    head = _varints(FEATURE_ID, ids, FEATURE_TYPE, shapes.kinds, FEATURE_TAGS, tagged.lengths)
    features = _abreast(head, tagged, _varints(FEATURE_GEOMETRY, commands.lengths), commands)
    fields = [
        _varints(LAYER_VERSION, np.array([2]), LAYER_EXTENT, EXTENT),
        _field(LAYER_NAME, Strings.of([name])),
        _field(LAYER_KEY, Strings.of(list(properties))),
        *(_field(LAYER_VALUE, values) for _, values in properties.values()),
        _field(LAYER_FEATURE, features),
    ]
    body = b"".join(field.data.tobytes() for field in fields)
    return _varints(TILE_LAYER, np.array([len(body)])).data.tobytes() + body


def _zigzag(values: Integers) -> Integers:
    return (values << 1) ^ (values >> 63)


def _varints(*columns: Integers | int) -> Strings:
    """Each row's numbers in base 128, low digits first. `ABSENT` ones take no room."""
    arrays = [np.asarray(column) for column in columns]
    widths = [(int(array.max(initial=1)).bit_length() + 6) // 7 for array in arrays]
    digits = np.empty((sum(widths), np.broadcast(*arrays).size), "u1")
    is_written = np.empty(digits.shape, bool)
    at = 0
    for rest, width in zip(arrays, widths, strict=True):
        digits[at], is_written[at] = rest.astype("u1"), rest >= 0
        for _ in range(width - 1):
            rest, at = rest >> 7, at + 1
            digits[at], is_written[at] = rest, rest > 0
            digits[at - 1] |= is_written[at].view("u1") << 7
        at += 1
    return Strings(np.compress(is_written.T.ravel(), digits.T.ravel()), is_written.sum(0, "i4"))


def _field(key: int, contents: Strings) -> Strings:
    return _abreast(_varints(key, contents.lengths), contents)


def _abreast(*parts: Strings) -> Strings:
    """Joins the parts' first strings, their second strings, and so on."""
    lengths = np.array([part.lengths for part in parts], int)
    turns = np.tile(np.arange(len(parts), dtype="u1"), lengths.shape[1])
    source = np.repeat(turns, lengths.T.ravel())
    data = np.empty_like(source)
    for turn, part in enumerate(parts):
        data[source == turn] = part.data
    return Strings(data, lengths.sum(0))
