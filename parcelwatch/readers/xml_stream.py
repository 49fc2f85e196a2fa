"""Streams the features of an XML file. Nothing that the file names is ever opened."""

from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from parcelwatch.readers.report import Report, require_size

MAX_XML_BYTES = 2_000_000_000
MAX_DEPTH = 64
MAX_FEATURE_BYTES = 20_000_000
MAX_FEATURE_ELEMENTS = 200_000
BLOCK_BYTES = 1 << 18

# Given the names of an element's ancestors and its own.
Selector = Callable[[list[str], str], bool]


def elements(path: Path, selected: Selector, report: Report) -> Iterator[Element]:
    """Each selected element with its content. Names come without their prefixes."""
    require_size(path.stat().st_size, MAX_XML_BYTES, report, "this XML file")
    collector = _Collector(selected, report)
    unfinished_bytes = 0
    with path.open("rb") as file:
        block = file.read(BLOCK_BYTES).lstrip(b" \t\r\n")
        while block:
            following = file.read(BLOCK_BYTES)
            collector.feed(block, is_last=not following)
            unfinished_bytes = 0 if collector.finished else unfinished_bytes + len(block)
            if unfinished_bytes > MAX_FEATURE_BYTES:
                raise report.refuse(
                    f"no feature ends within {MAX_FEATURE_BYTES / 1e6:.0f} MB of XML, "
                    "which is the limit for one feature"
                )
            yield from collector.finished
            collector.finished.clear()
            block = following


class _Collector:
    def __init__(self, selected: Selector, report: Report) -> None:
        self.finished: list[Element] = []
        self._selected = selected
        self._report = report
        self._ancestors: list[str] = []
        self._builder: TreeBuilder | None = None
        self._builder_depth = 0
        self._built = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end

    def feed(self, block: bytes, *, is_last: bool) -> None:
        try:
            self._parser.Parse(block, is_last)
        except expat.ExpatError as error:
            place = f"line {error.lineno}, column {error.offset + 1}"
            cause = expat.ErrorString(error.code)
            raise self._report.refuse(f"the XML is broken at {place}: {cause}") from None
        except LookupError:
            raise self._report.refuse("the XML has an unknown encoding; save it as UTF-8") from None

    def _refuse_doctype(self, *_: object) -> None:
        # Entities can be declared nowhere else, so none can be fetched or expanded.
        raise self._report.refuse(
            "the XML has a DOCTYPE, which is not read; export the parcels as plain GML or KML"
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if len(self._ancestors) >= MAX_DEPTH:
            raise self._report.refuse(f"the XML is nested more than {MAX_DEPTH} levels deep")
        if self._builder is None and self._selected(self._ancestors, name):
            self._builder, self._builder_depth, self._built = TreeBuilder(), len(self._ancestors), 0
            self._parser.CharacterDataHandler = self._builder.data
        self._ancestors.append(name)
        if self._builder is None:
            return
        self._built += 1
        if self._built > MAX_FEATURE_ELEMENTS:
            raise self._report.refuse(
                f"a feature has more than {MAX_FEATURE_ELEMENTS:,} XML elements"
            )
        if attributes:
            attributes = {key.rpartition(":")[2]: value for key, value in attributes.items()}
        self._builder.start(name, attributes)

    def _end(self, _: str) -> None:
        name = self._ancestors.pop()
        if self._builder is None:
            return
        element = self._builder.end(name)
        if len(self._ancestors) == self._builder_depth:
            self.finished.append(element)
            self._builder = self._parser.CharacterDataHandler = None
