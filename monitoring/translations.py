"""`python -m monitoring.translations` brings the catalogues up to date and compiles them."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

LOCALE_DIR = Path(__file__).parent / "locale"
ROOT = Path(__file__).parents[1]
SUFFIXES = {"django": (".py", ".html", ".txt", ".xml"), "djangojs": (".js",)}
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    **{f"{name}_lazy": places for name, places in DEFAULT_KEYWORDS.items()},
    "gettext_noop": None,
}


def messages_in_source(domain: str) -> Catalog:
    found = Catalog()
    for path in _sources(SUFFIXES[domain]):
        text = path.read_text()
        if path.suffix not in (".py", ".js"):
            # What Django makes of a template is Python but for its indentation.
            text = "\n".join(line.strip() for line in templatize(text).split("\n"))
        method = "javascript" if path.suffix == ".js" else "python"
        options = {"parse_template_string": True, "jsx": False}
        for _, message, _, context in extract(
            method, BytesIO(text.encode()), KEYWORDS, options=options
        ):
            found.add(message, context=context)
    return found


def read_catalogue(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def update(path: Path) -> None:
    catalogue = read_catalogue(path)
    found = messages_in_source(path.stem)
    catalogue.update(found, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, sort_output=True, ignore_obsolete=True)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)


def _sources(suffixes: tuple[str, ...]) -> Iterator[Path]:
    for package in ("parcelwatch", "core", "parcels", "sensors", "alerts", "workers", "monitoring"):
        for path in sorted((ROOT / package).rglob("*")):
            if path.suffix in suffixes and "vendor" not in path.relative_to(ROOT).parts:
                yield path


if __name__ == "__main__":
    for catalogue_path in sorted(LOCALE_DIR.rglob("*.po")):
        update(catalogue_path)
