"""Ranks a register's columns as ids and as crops, by their names and a sample of values."""

import re
import unicodedata

import pandas as pd

# Patterns for names in lower case without accents, with `_` between words.
ID_WORDS = (
    r"id$|(^|_)id_|ident|tunnus|nr$|num(m?er|ero)|(^|_)(no|ref|key)(_|$)|flik|blo[ck]k?|kodkd"
)
PARCEL_WORDS = r"parcel|perce[el]|field|plot|schlag|mark|skifte|lohko|recinto|dzialk|zakres|localid"
ROW_NUMBERS = r"^(ogc_)?fid$|^object_?id|^gml_"
CROP_WORDS = (
    r"crop|cult|kultur|gewas|^gws|^snar|plod|afg|kasvi|grd|groda|frucht|nutz|uprawa|coltur"
    r"|product|land_?use|species|hcat"
)
SECONDARY_WORDS = r"gr(ou)?p|gr[uo]e?p|prev|second|variet|_(v|n|d|und)\d?$|\dn?$"
CODE_WORDS = r"[ck]oo?d"
MEASURE_WORDS = r"area|flaeche|surf|leng|(^|_)(ha|x|y|lat|lon|wkt)(_|$)|itude|wgs|dat(e|um)|geom"
OTHER_ROLES = r"^(season|holding|year)$"
DATE = r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}"


def id_candidates(sample: pd.DataFrame) -> list[str]:
    """Columns that may identify a parcel, best first. Those with repeated values come last."""
    scores = {}
    for title, (name, values) in _label_columns(sample).items():
        distinct = values.nunique() / len(sample)
        named = _has(ID_WORDS, name) + _has(PARCEL_WORDS, name)
        if not _has(CROP_WORDS, name) and (distinct == 1 or (named and distinct > 0.1)):
            scores[title] = (distinct == 1, named - _has(ROW_NUMBERS, name), distinct)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def crop_candidates(sample: pd.DataFrame) -> list[str]:
    """Columns that may hold the claimed crop, best first."""
    scores = {}
    for title, (name, values) in _label_columns(sample).items():
        kinds = values.nunique()
        named = 2 * _has(CROP_WORDS, name) or _has(CODE_WORDS, name)
        worded = values.str.contains(r"[^\W\d_]{3}").mean() > 0.5
        repeats = 1 < kinds <= len(sample) / 2
        if named == 2 or (repeats and (named or worded)):
            filled = len(values) > len(sample) / 2
            scores[title] = (filled, named - _has(SECONDARY_WORDS, name) / 2, kinds, worded)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def filled_values(column: pd.Series) -> pd.Series:
    """The cells that are not empty, as text."""
    text = column.dropna().map(str).astype(object).str.strip()
    return text[text != ""].str.replace(r"^(\d+)\.0+$", r"\1", regex=True)


def _label_columns(sample: pd.DataFrame) -> dict[str, tuple[str, pd.Series]]:
    """The plain name and the values of each column that is not a measure, a date or a shape."""
    found = {}
    for title, column in sample.items():
        letters = unicodedata.normalize("NFKD", str(title)).encode("ascii", "ignore").decode()
        name = re.sub(r"[^a-z0-9]+", "_", letters.lower())
        if _has(MEASURE_WORDS, name) or _has(OTHER_ROLES, name) or column.dtype.name == "geometry":
            continue
        values = filled_values(column)
        fractions = not _has(ID_WORDS, name) and values.str.fullmatch(r"-?\d+[.,]\d+").any()
        if len(values) and not fractions and not values.str.match(rf"{DATE}|[{{\[]|b'").all():
            found[str(title)] = (name, values)
    return found


def _has(words: str, name: str) -> int:
    return int(re.search(words, name) is not None)
