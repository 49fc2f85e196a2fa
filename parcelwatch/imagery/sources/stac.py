"""Searches a STAC API, or walks a static catalogue."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from pystac import Link
from pystac_client.exceptions import APIError
from pystac_client.stac_api_io import StacApiIO

from parcelwatch.errors import InputError
from parcelwatch.imagery.rasters import TIMEOUT_S, patient_retries, without_secrets
from parcelwatch.imagery.scenes import Scene
from parcelwatch.imagery.sources.search import Search
from parcelwatch.imagery.sources.stac_items import Json, item_scenes, resolve

MAX_ITEMS = 20_000
MAX_REQUESTS = 25_000
PAGE_SIZE = 100
PREFERRED_COLLECTIONS = ("sentinel-2-c1-l2a", "sentinel-2-l2a")


def stac_scenes(address: str, collection: str | None, search: Search) -> list[Scene]:
    catalogue = _Catalogue(address, collection, search)
    scenes: dict[str, Scene] = {}
    try:
        for number, (item, base) in enumerate(catalogue.items(address), 1):
            if number > MAX_ITEMS:
                raise catalogue.too_large()
            with search.attempt(without_secrets(base)):
                scenes |= {scene.id: scene for scene in item_scenes(item, base, search)}
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(catalogue.name, f"it is not valid STAC ({error!r})") from error
    return list(scenes.values())


class _Catalogue:
    """Follows links itself: the client's own paging ends at an empty page, and opens any link."""

    def __init__(self, address: str, collection: str | None, search: Search) -> None:
        self.name = without_secrets(address)
        self._collection, self._search = collection, search
        self._io = StacApiIO(timeout=TIMEOUT_S, max_retries=patient_retries())
        self._requests = 0
        self._visited: set[str] = set()

    def too_large(self) -> InputError:
        cause = f"it has more than the limit of {MAX_ITEMS:,} items; ask for fewer dates"
        return InputError(self.name, cause)

    def items(self, address: str) -> Iterator[tuple[Json, str]]:
        """Each item, with the address against which its links are resolved."""
        self._visited.add(address)
        document = self._read(address)
        if "assets" in document and "properties" in document:
            yield document, address
        elif document.get("type") == "FeatureCollection":
            yield from self._features(self._pages(document, address, {}))
        elif links := _links(document, "search"):
            yield from self._query(links, address, self._chosen_collection(document, address))
        elif _links(document, "items") and (roots := _links(document, "root")):
            root = resolve(roots[0]["href"], address)
            yield from self._query(_links(self._read(root), "search"), root, document["id"])
        elif "stac_version" in document:
            for link in _links(document, "child") + _links(document, "item"):
                with self._search.attempt(self.name):
                    if (target := resolve(link["href"], address)) not in self._visited:
                        yield from self.items(target)
                if self._requests > MAX_REQUESTS:
                    raise self.too_large()
        else:
            raise InputError(without_secrets(address), "it is not a STAC API, catalogue or item")

    def _chosen_collection(self, landing: Json, address: str) -> str:
        links = _links(landing, "data")
        if self._collection and not links:
            return self._collection
        listing = (
            resolve(links[0]["href"], address) if links else f"{address.rstrip('/')}/collections"
        )
        pages = self._pages(self._read(listing), listing, {})
        names = [each["id"] for page, _ in pages for each in page["collections"]]
        for name in [self._collection] if self._collection else PREFERRED_COLLECTIONS:
            if name in names:
                return name
        likely = [name for name in names if re.search(r"(?i)(sentinel.?2|s2).*l2a", name)] or names
        if self._collection or len(likely) != 1:
            raise InputError(self.name, f"give --collection, one of: {', '.join(likely[:50])}")
        return likely[0]

    def _query(self, links: list[Json], base: str, collection: str) -> Iterator[tuple[Json, str]]:
        if not links:
            raise InputError(self.name, "the API offers no search")
        link = min(links, key=lambda link: link.get("method", "GET") != "GET")
        address, method = resolve(link["href"], base), link.get("method", "GET")
        search = self._search
        query: Json = {"collections": [collection], "bbox": list(search.bounds), "limit": PAGE_SIZE}
        if search.start or search.end:
            # Wider than asked, since a scene's day is local.
            query["datetime"] = f"{_midnight(search.start, -1)}/{_midnight(search.end, 2)}"
        sent = query
        if method == "GET":
            sent = query | {key: ",".join(map(str, query[key])) for key in ("collections", "bbox")}
        first = self._read(address, method=method, parameters=sent)
        return self._features(self._pages(first, address, query))

    def _features(self, pages: Iterator[tuple[Json, str]]) -> Iterator[tuple[Json, str]]:
        for page, address in pages:
            if (page.get("numberMatched") or 0) > MAX_ITEMS:
                raise self.too_large()
            yield from ((item, address) for item in page["features"])

    def _pages(self, page: Json, address: str, query: Json) -> Iterator[tuple[Json, str]]:
        yield page, address
        followed = set()
        while links := _links(page, "next"):
            address = resolve(links[0]["href"], address)
            link = links[0] | {"href": address}
            if repr(link) in followed:
                raise InputError(self.name, "its pages go round in a circle")
            followed.add(repr(link))
            page = self._read(Link.from_dict(link), parameters=query)
            yield page, address

    def _read(self, source: str | Link, **request: object) -> Json:
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            raise self.too_large()
        name = without_secrets(source.href if isinstance(source, Link) else source)
        try:
            return self._io.read_json(source, **request)
        except (APIError, OSError) as error:
            status = f"HTTP {error.status_code} " if hasattr(error, "status_code") else ""
            cause = without_secrets(" ".join(str(error).split()))[:300]
            raise InputError(name, f"cannot be read: {status}{cause}") from error
        except ValueError as error:
            raise InputError(name, "it is not JSON, so not a STAC API or catalogue") from error


def _links(document: Json, relation: str) -> list[Json]:
    return [link for link in document.get("links", []) if link.get("rel") == relation]


def _midnight(day: date | None, days_later: int) -> str:
    return f"{day + timedelta(days_later)}T00:00:00Z" if day else ".."
