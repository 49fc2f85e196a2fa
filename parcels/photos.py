"""Says what an attached file is, by its content, and when and where a photo was taken."""

import io
import struct
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

MAX_PIXELS = 64_000_000
PDF = "application/pdf"
EXTENSIONS = {"image/jpeg": ".jpg", "image/png": ".png", "image/webp": ".webp", PDF: ".pdf"}
DAMAGE = (OSError, SyntaxError, ValueError, TypeError, ArithmeticError, struct.error)


@dataclass(frozen=True)
class Description:
    content_type: str
    taken_at: str = ""
    longitude: float | None = None
    latitude: float | None = None


def describe(content: bytes) -> Description:
    if content.startswith(b"%PDF-") and b"%%EOF" in content[-2048:]:
        return Description(PDF)
    try:
        with Image.open(io.BytesIO(content), formats=["JPEG", "PNG", "WEBP"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (1, 1))  # decodes a JPEG at an eighth of its width
            image.load()
            # Phones save JPEGs with a second picture inside, which Pillow calls MPO.
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
            return Description(f"image/{kind}", _time(image), *_position(image))
    except Image.DecompressionBombError:
        message = _("A photo may have at most %(count)s megapixels.")
        raise ValidationError({"file": message % {"count": MAX_PIXELS // 10**6}}) from None
    except DAMAGE:
        message = _("This is not a complete JPEG, PNG, WebP or PDF file.")
        raise ValidationError({"file": message}) from None


def _time(image: Image.Image) -> str:
    try:
        tags = image.getexif().get_ifd(IFD.Exif)
        offset = str(tags.get(Base.OffsetTimeOriginal, "")).strip(" :\0")
        text = str(tags[Base.DateTimeOriginal]).strip(" \0").replace(":", "-", 2)
        return datetime.fromisoformat(text + offset).isoformat(timespec="seconds")[:25]
    except (KeyError, *DAMAGE):
        return ""


def _position(image: Image.Image) -> tuple[float | None, float | None]:
    try:
        tags = image.getexif().get_ifd(IFD.GPSInfo)
        longitude = _degrees(tags[GPS.GPSLongitude]) * {"E": 1, "W": -1}[tags[GPS.GPSLongitudeRef]]
        latitude = _degrees(tags[GPS.GPSLatitude]) * {"N": 1, "S": -1}[tags[GPS.GPSLatitudeRef]]
    except (KeyError, *DAMAGE):
        return None, None
    # A camera without a fix writes zeros.
    is_fix = abs(longitude) <= 180 and abs(latitude) <= 90 and (longitude, latitude) != (0, 0)
    return (longitude, latitude) if is_fix else (None, None)


def _degrees(parts: Any) -> float:
    degrees, minutes, seconds = map(float, parts)
    return degrees + minutes / 60 + seconds / 3600
