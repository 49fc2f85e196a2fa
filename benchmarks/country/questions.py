"""The requests to time. Each is drawn anew, so that places, crops and pages differ."""

import json
import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache, partial
from urllib.parse import parse_qs, urlencode, urlsplit

import shapely
from django.db.models import Max, Min

from alerts.models import Event
from benchmarks.country.clients import Api, Question
from benchmarks.country.stages import SEASON
from benchmarks.live import tile_at
from core.api.paging import MAX_PAGE_SIZE
from parcels.models import Claim

PARCEL_MS, PAGE_MS, RISK_MS, TILE_MS = 30, 50, 100, 150
CLAIMS, FEED, RISKS = "/api/v1/claims/", "/api/v1/alerts/feed/", "/api/v1/risks/"
ZOOMS = range(17)
PLACES, DEPTHS = 5_000, 100
AREA_RADII_M = 500, 2_000, 10_000, 50_000
METRES_A_DEGREE = 111_000
INSPECTORS_QUEUE = {"season": SEASON, "status": "doubtful", "page_size": 50}

Filters = dict[str, object]


class Draws:
    """Places are those of parcels, so crowded ones count most. All crops are as likely."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        first, last = Claim.objects.aggregate(Min("pk"), Max("pk")).values()
        sample = Claim.objects.filter(pk__in=self.random.choices(range(first, last + 1), k=PLACES))
        self.ids = sorted(sample.values_list("pk", flat=True))
        self.places = sorted(sample.values_list("parcel__longitude", "parcel__latitude"))
        self.crops = sorted(set(sample.values_list("crop", flat=True)))

    def parcel(self, suffix: str) -> str:
        return f"/api/v1/parcels/{self.random.choice(self.ids)}/{suffix}"

    def tile(self, layer: str, zoom: int, *filters: Callable[[], Filters]) -> str:
        tile = tile_at(zoom, *self.random.choice(self.places))
        return _path(f"/tiles/{layer}/{tile}.mvt", self.random.choice(filters))

    def one_of(self, name: str, *values: object) -> Callable[[], Filters]:
        return lambda: {name: self.random.choice(values)}

    def crop(self) -> Filters:
        return {"crop": self.random.choice(self.crops)}

    def box(self) -> Filters:
        return {"bbox": ",".join(map(str, self._area().bounds))}

    def circle(self) -> Filters:
        near = "{},{}".format(*self.random.choice(self.places))
        return {"near": near, "radius_m": self.random.choice(AREA_RADII_M)}

    def geojson_polygon(self) -> Filters:
        return {"polygon": json.dumps(self._area().__geo_interface__)}

    def wkt_polygon(self) -> Filters:
        return {"polygon": self._area().wkt}

    def _area(self) -> shapely.Polygon:
        centre = shapely.Point(self.random.choice(self.places))
        return centre.buffer(self.random.choice(AREA_RADII_M) / METRES_A_DEGREE, quad_segs=3)


def all_questions(api: Api) -> Iterator[Question]:
    draw = Draws()
    yield Question("Parcel with its series", PARCEL_MS, partial(draw.parcel, ""))
    yield Question("Parcel's series alone", PARCEL_MS, partial(draw.parcel, "signals/"))
    yield from _queue(api, draw)
    yield from _feed(api, draw)
    yield from _risks(draw)
    yield from _tiles(draw)


def _queue(api: Api, draw: Draws) -> Iterator[Question]:
    @cache
    def cursors() -> list[str]:
        doubtful = api.json(f"/api/v1/seasons/{SEASON}/summary/")["statuses"]["doubtful"]
        path, found = f"{CLAIMS}?verdict=doubtful&page_size={_stride(doubtful)}", list[str]()
        while following := api.json(path)["next"]:
            query = urlsplit(following).query
            found += parse_qs(query)["cursor"]
            path = f"{CLAIMS}?{query}"
        return found

    def deep() -> Filters:
        return {"cursor": draw.random.choice(cursors())}

    whole, page = draw.one_of("verdict", "doubtful"), INSPECTORS_QUEUE.copy
    kinds = {
        "Queue, 100 claims": [whole],
        "Queue, inspector's 50": [page],
        "Queue, by crop": [page, draw.crop],
        "Queue, by marker": [page, draw.one_of("marker", "mowing", "bare_soil", "harvest")],
        "Queue, in a box": [page, draw.box],
    }
    for name, filters in kinds.items():
        yield Question(f"{name}, first page", PAGE_MS, partial(_path, CLAIMS, *filters))
        yield Question(f"{name}, any page", PAGE_MS, partial(_path, CLAIMS, *filters, deep))


def _feed(api: Api, draw: Draws) -> Iterator[Question]:
    @cache
    def cursors() -> list[str]:
        start, found = f"{FEED}?page_size={_stride(Event.objects.count())}", list[str]()
        page = api.json(start)
        while page["results"]:
            found.append(page["cursor"])
            page = api.json(f"{start}&{urlencode({'cursor': page['cursor']})}")
        return found

    def deep() -> Filters:
        return {"cursor": draw.random.choice(cursors())}

    kinds = {
        "first page": [],
        "any page": [deep],
        "by kind, any page": [deep, draw.one_of("kind", "claim", "frost", "frost,sensor", "rust")],
        "by severity, any page": [deep, draw.one_of("severity", "alert", "alarm")],
        "in a box, any page": [deep, draw.box],
        "in a polygon, any page": [deep, draw.wkt_polygon],
    }
    for name, filters in kinds.items():
        yield Question(f"Feed, {name}", PAGE_MS, partial(_path, FEED, *filters))


def _risks(draw: Draws) -> Iterator[Question]:
    level = draw.one_of("level", "alarm", "alert,alarm", "watch", "none", "unknown")
    today = draw.one_of("date", datetime.now(UTC).date())
    kinds = {
        "everywhere": [],
        "in a box": [draw.box],
        "in a radius": [draw.circle],
        "in a polygon": [draw.geojson_polygon],
        "by crop": [draw.crop],
        "by level": [level],
        "by date": [today],
        "by box, crop and level": [draw.box, draw.crop, level],
        "by box and date": [draw.box, today],
    }
    for name, filters in kinds.items():
        yield Question(f"Risks, {name}", RISK_MS, partial(_path, RISKS, *filters))


def _tiles(draw: Draws) -> Iterator[Question]:
    """Each takes one of the sets of filters that the maps send."""
    season: Filters = {"season": SEASON}
    layers = {
        "claims": [
            season.copy,
            lambda: season | {"status": "doubtful"},
            lambda: season | draw.crop(),
        ],
        "risks": [draw.one_of("kind", "frost"), draw.one_of("unrated", "true")],
    }
    for layer, filters in layers.items():
        for zoom in ZOOMS:
            name = f"Tile of {layer}, zoom {zoom}"
            yield Question(name, TILE_MS, partial(draw.tile, layer, zoom, *filters))


def _stride(rows: int) -> int:
    """The page size of a walk through a whole list that collects cursors at every depth."""
    return min(rows // DEPTHS + 1, MAX_PAGE_SIZE)


def _path(start: str, *filters: Callable[[], Filters]) -> str:
    return f"{start}?{urlencode([pair for draw in filters for pair in draw().items()])}"
