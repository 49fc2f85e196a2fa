"""The versions of an organisation's rust scheme."""

from parcelwatch.rust.scheme import Scheme, default_scheme
from sensors.models import RustScheme

DEFAULT_VERSION = 0


def active_scheme(organisation_id: int) -> tuple[int, Scheme]:
    latest = RustScheme.objects.filter(organisation=organisation_id).order_by("version").last()
    if latest is None:
        return DEFAULT_VERSION, default_scheme()
    return latest.version, Scheme.from_json(latest.definition)


def scheme_of(organisation_id: int, version: int) -> Scheme:
    if version == DEFAULT_VERSION:
        return default_scheme()
    stored = RustScheme.objects.get(organisation=organisation_id, version=version)
    return Scheme.from_json(stored.definition)
