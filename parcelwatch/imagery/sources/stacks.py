"""Puts the layers of loose rasters together as scenes: stacks, one file per band, or NDVI."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import numpy as np

from parcelwatch.errors import InputError
from parcelwatch.imagery.scenes import MaskKind, Scene
from parcelwatch.imagery.sources.labels import MASKS, ROLES, family_of, parse_bands
from parcelwatch.imagery.sources.layers import Layer, read_layers
from parcelwatch.imagery.sources.scaling import ndvi_band, reflectance_bands
from parcelwatch.imagery.sources.search import (
    COLOURS,
    Search,
    baseline_in,
    fingerprinted,
    solar_day,
)

LAST_SCENE_CLASS = 11
NAME_THE_BANDS = "give --bands, such as red=3,nir=4,scl=5 or ndvi=1"


def stack_scenes(
    paths: list[Path], search: Search, *, mask: str | None, bands: str | None, day: date | None
) -> list[Scene]:
    roles = parse_bands(bands) if bands else {}
    given_masks = _given_masks(Path(mask).expanduser().absolute()) if mask else []
    layers: list[Layer] = []
    unread = set()
    for path in paths:
        if not (given_masks and path == given_masks[0].path):
            unread.add(path)
            with search.attempt(path):
                layers += read_layers(path, roles)
                unread.remove(path)
    broken = {_family(path) for path in unread}
    if day and len({layer.time for layer in layers}) == 1:
        layers = [replace(layer, time=None) for layer in layers]
    masks = [layer for layer in layers if layer.role in MASKS]
    groups = _groups([layer for layer in layers if layer.role in ROLES and layer.role not in MASKS])
    _report_unknown(layers, bool(groups), search)

    scenes, unmasked = [], []
    for group in groups:
        first = group[0]
        with search.attempt(first.path):
            scene = _scene(group, day, search)
            if scene is None:
                continue
            candidates = given_masks or _masks_beside(first, masks)
            files = [layer.path for layer in group]
            if candidates:
                chosen = _mask_of(first, candidates, layers)
                kind = MaskKind.CLASSES if chosen.role == "scl" else MaskKind.CLOUD
                scene = replace(scene, mask=chosen.band, mask_kind=kind)
                files.append(chosen.path)
            elif _family(first.path) in broken:
                raise InputError(str(first.path), "a file that may be its mask cannot be read")
            else:
                unmasked.append(first.path.name)
            scenes.append(fingerprinted(scene, files))
    if unmasked:
        search.warn(
            f"{len(unmasked)} of the scenes, such as {unmasked[0]}, have no cloud mask; "
            "unless their clouds are already removed, give --mask"
        )
    return scenes


def _family(path: Path) -> tuple[Path, str]:
    return path.parent, family_of(path.stem)


def _groups(layers: list[Layer]) -> list[list[Layer]]:
    groups = defaultdict(list)
    for layer in layers:
        groups[_family(layer.path), layer.time].append(layer)
    return list(groups.values())


def _report_unknown(layers: list[Layer], has_scenes: bool, search: Search) -> None:
    """Beside scenes, an undated single layer is something else, such as an elevation model."""
    known = {layer.path for layer in layers if layer.role}
    for layer in layers:
        if layer.path not in known and (layer.time or layer.band.index > 1 or not has_scenes):
            cause = f"it does not say what its bands are; {NAME_THE_BANDS}"
            search.failures.append(InputError(str(layer.path), cause))


def _scene(group: list[Layer], given_day: date | None, search: Search) -> Scene | None:
    first = group[0]
    where = str(first.path)
    by_role = {str(layer.role): layer for layer in group}
    if len(by_role) < len(group):
        raise InputError(
            where,
            "several layers have the same role and date; put each band's date in its "
            f"description, or {NAME_THE_BANDS}",
        )
    has_colours = {"red", "nir"} <= by_role.keys()
    if not has_colours and "ndvi" not in by_role:
        raise InputError(where, f"red (B04) or near infrared (B08) is missing; {NAME_THE_BANDS}")
    sensed = first.time if isinstance(first.time, datetime) else None
    day = solar_day(sensed, first.box[0]) if sensed else first.time or given_day
    if day is None:
        raise InputError(where, "it does not say its date; give --date, such as 2024-03-04")
    if not (search.wants_day(day) and search.wants_place(first.box)):
        return None

    scene = Scene(f"{first.path.stem}#{first.band.index}", day, sensed)
    if not has_colours:
        return replace(scene, ndvi=ndvi_band(by_role["ndvi"]))
    colours = {role: layer for role, layer in by_role.items() if role in COLOURS}
    bands = reflectance_bands(colours, day, search)
    return replace(
        scene,
        baseline=baseline_in(first.path.name) or 0.0,
        red=bands["red"],
        nir=bands["nir"],
        green=bands.get("green"),
        blue=bands.get("blue"),
    )


def _given_masks(path: Path) -> list[Layer]:
    layers = read_layers(path, {})
    if named := [layer for layer in layers if layer.role == "scl"]:
        return named
    layers = [layer for layer in layers if layer.role == "cloud"] or layers
    values = np.unique(np.concatenate([np.unique(layer.sample()) for layer in layers]))
    if np.isin(values, (0, 1, 255)).all():
        return [replace(layer, role="cloud") for layer in layers]
    if np.isin(values, range(LAST_SCENE_CLASS + 1)).all():
        return [replace(layer, role="scl") for layer in layers]
    raise InputError(str(path), "--mask takes 0 for clear and 1 for cloud, or scene classes")


def _masks_beside(layer: Layer, masks: list[Layer]) -> list[Layer]:
    """The masks in its own file, or else of its own name, or else in its folder."""
    nearby = [mask for mask in masks if mask.path.parent == layer.path.parent]
    family = _family(layer.path)
    related = (
        [mask for mask in nearby if mask.path == layer.path]
        or [mask for mask in nearby if _family(mask.path) == family]
        or nearby
    )
    return [mask for mask in related if mask.role == "scl"] or related


def _mask_of(layer: Layer, masks: list[Layer], layers: list[Layer]) -> Layer:
    west, south, east, north = layer.box
    middle = (west + east) / 2, (south + north) / 2
    masks = [
        mask
        for mask in masks
        if mask.box[0] <= middle[0] <= mask.box[2] and mask.box[1] <= middle[1] <= mask.box[3]
    ]
    matches = [mask for mask in masks if mask.time == layer.time] or [
        mask for mask in masks if mask.time and str(mask.time)[:10] == str(layer.time)[:10]
    ]
    if not matches and (layer.time is None or not any(mask.time for mask in masks)):
        # Undated masks go by position, and one date's clouds are never used for another.
        peers = [each for each in layers if each.role == layer.role]
        own = [each for each in peers if _family(each.path) == _family(layer.path)]
        peers = own if masks and _family(masks[0].path) == _family(layer.path) else peers
        in_order = len({each.path for each in peers}) == 1 and len(peers) == len(masks)
        matches = [masks[peers.index(layer)]] if in_order else []
    if len(matches) != 1:
        raise InputError(
            str(layer.path),
            f"it is unclear which cloud mask belongs to band {layer.band.index}; "
            "give --mask, with one band for each date",
        )
    return matches[0]
