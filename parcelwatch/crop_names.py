"""When two crop names are the same. Kept apart, `Wheat` would be doubted as `wheat`."""

import unicodedata


def crop_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
