"""What the titles of columns mean, as makers and people write them."""

import re
import unicodedata
from dataclasses import dataclass

from parcelwatch.weather.units import MOISTURE, is_unit_of

MAX_TITLE_CHARACTERS = 200
TIMES = ("time", "date")
LABELS = ("probe_id", "depth_cm")
CENTIMETRES = {"cm": 1, "mm": 0.1, "m": 100, "in": 2.54, "inch": 2.54, "inches": 2.54, '"': 2.54}

AIR = r"((air|out|outside|outdoor|ambient|dry bulb) ?)?(temp|temperature|t)( (out|air))?"
LOW, HIGH = "(min|minimum|low)", "(max|maximum|hi|high)"
# Matched against the whole title, in lower case, without unit, depth, accents and punctuation.
NAMES = {
    "time": r"(date ?(and )?)?time( ?stamp)?|(measurement|observation|reading) time|ts|mess datum"
    r"|hour|hora|heure|ora|zeit|uhrzeit|zeitstempel|datum (uhr)?zeit|fecha (y )?hora|observed at",
    "date": r"date|data|datum|fecha|day",
    "probe_id": r"(probe|sensor|station|stations|device|logger)( ?(id|name))?",
    "depth_cm": r"depth|tiefe|profundidad",
    "air_temperature": rf"{AIR}|h\d+ temp|ta|air ?t[cf]|(luft)?temperatur|temperatura"
    r"|temperatura do ar bulbo seco",
    "air_temperature_min": rf"{LOW} ?{AIR}|({AIR}|air ?t[cf]) ?{LOW}|temperatura minima.*",
    "air_temperature_max": rf"{HIGH} ?{AIR}|({AIR}|air ?t[cf]) ?{HIGH}|temperatura maxima.*",
    "relative_humidity": r"((relative|rel|out|outside|outdoor|air) ?)?(humidity|hum|rh)"
    r"|umidade relativa do ar|humedad( relativa)?|(rel |relative )?luftfeuchte|humidite|umidita",
    "dew_point": r"dew ?(point|pt)( temp(erature)?)?|taupunkt|temperatura do ponto de orvalho",
    "wind_speed": r"wind( ?(speed|spd))?|ws|vento velocidade|windgeschwindigkeit|viento",
    "wind_direction": r"wind ?(direction|dir)( d1)?|wd|vento direcao( gr)?|windrichtung",
    "solar_radiation": r"(solar|global)( ?(radiation|rad))?|radiation|irradiance|slr ?(k?w|[km]j)"
    r"|radiacao global|globalstrahlung",
    "precipitation": r"rain(fall)?|precip(itation)?|precipitacao|niederschlag|lluvia|pluie",
    "pressure": r"((air|atmospheric|barometric) )?pressure|bar|barometer|barom ?pres|bp|luftdruck"
    r"|pressao atmosferica ao nivel da estacao",
    "soil_temperature": r"soil ?(temp|temperature|t)|t ?soil|bodentemperatur",
    "leaf_wetness": r"leaf ?wet(ness)?",
    MOISTURE: r"((soil|volumetric) ?)*(moisture|water content)( \d+)?|(vwc|swc|sm)( ?\d+)?"
    r"|bodenfeuchte",
}
# The Deutscher Wetterdienst's codes imply their units.
DWD = {
    "tt tu": ("air_temperature", "°C"),
    "tt 10": ("air_temperature", "°C"),
    "rf tu": ("relative_humidity", "%"),
    "rf 10": ("relative_humidity", "%"),
    "td 10": ("dew_point", "°C"),
    "pp 10": ("pressure", "hPa"),
    "ff 10": ("wind_speed", "m/s"),
    "dd 10": ("wind_direction", "°"),
    "rws 10": ("precipitation", "mm"),
    "gs 10": ("solar_radiation", "J/cm²"),
}
FILLERS = r"\b(avg|average|mean|tot|total|smp|wvt|horari[ao]|at|local)\b"
BRACKETS = r"[(\[]([^()\[\]]*)[)\]]"
SERIAL_NUMBERS = r"\((lgr|sen) s/n.*|\(#\d+\)"
DEPTH = r"(?<![a-z\d.,])(\d+(?:[.,]\d+)?) ?(cm|mm|m|inches|inch|in|\")(?![a-z\d/²³])"
ZONE = r"\b(?:utc|gmt) ?([+-]\d\d?(?::?\d\d)?)?"


@dataclass(frozen=True)
class Meaning:
    variable: str
    unit: str | None = None  # as stated, so maybe unknown; for a time, its zone
    depth_cm: float | None = None


def meaning_of(title: str, variable: str | None = None) -> Meaning | None:
    """`variable` is what the user says the column holds."""
    text = re.sub("[º˚]", "°", title[:MAX_TITLE_CHARACTERS])
    text = unicodedata.normalize("NFKC", text).strip().lower()
    text = re.sub(SERIAL_NUMBERS, "", text).replace("_", " ")
    if not variable and _words(text) in DWD:
        return Meaning(*DWD[_words(text)])
    zone = re.search(ZONE, text)
    bare = _words(re.sub(ZONE, "", re.sub(BRACKETS, "", text)))
    for key in TIMES:
        if variable == key or (not variable and re.fullmatch(NAMES[key], bare)):
            implied = "UTC" if bare == "mess datum" else None
            return Meaning(key, (zone[1] or "UTC") if zone else implied)
    depth = re.search(DEPTH, text)
    depth_cm = (
        round(float(depth[1].replace(",", ".")) * CENTIMETRES[depth[2]], 2) if depth else None
    )
    text = re.sub(DEPTH, " ", text.replace("(gr)", ""))
    stated = [unit.strip() for unit in re.findall(BRACKETS, text) if unit.strip()]
    name, _, after_comma = re.sub(BRACKETS, " ", text).partition(",")
    splits = [(f"{name} {after_comma}", ""), (name, after_comma.strip())]
    words = f"{name} {after_comma}".split()
    for count in (1, 2):
        splits.append((" ".join(words[:-count]), " ".join(words[-count:])))
        splits.append((" ".join(words[count:]), " ".join(words[:count])))
    meanings = []
    for name, unit in splits:
        plain = _words(name)
        keys = [variable] if variable else [k for k in NAMES if re.fullmatch(NAMES[k], plain)]
        for key in keys or ([MOISTURE] if depth and plain in ("", "depth") else []):
            key = MOISTURE if key == "depth_cm" and depth else key
            units = [each for each in (*stated, unit) if _is_unit(key, each)]
            if units and (not unit or unit in units):
                return Meaning(key, units[0], depth_cm)
            if not unit or (unit == after_comma.strip() and not variable):
                meanings.append(Meaning(key, unit or next(iter(stated), None), depth_cm))
    return next(iter(meanings), None)


def _is_unit(variable: str, unit: str) -> bool:
    return unit in CENTIMETRES if variable == "depth_cm" else is_unit_of(variable, unit)


def _words(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return " ".join(re.sub(FILLERS, " ", re.sub(r"[\W_]+", " ", letters)).split())
