"""A season's table from declared codes to crop groups, and the ways in which it changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count
from django.utils.translation import gettext as _

from core import audit
from core.actors import Actor
from core.models import Organisation
from parcels.models import Claim, CropMapping, Run, Season
from parcels.runs import rescore
from parcelwatch.crop_groups import CodeUse, CropGroups, matching_codes
from parcelwatch.crop_names import crop_key
from parcelwatch.errors import Problem
from parcelwatch.readers.crop_groups import MAX_CODES, CropGroupTable


@dataclass(frozen=True)
class Replacement:
    crop: str
    before: str
    after: str
    row: int | None  # of the imported file


@dataclass
class Changes:
    added: int = 0
    removed: int = 0
    unchanged: int = 0
    replaced: list[Replacement] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    run: Run | None = None


def list_codes(actor: Actor, season: Season) -> list[CodeUse]:
    """Every declared or mapped code, the unmapped first."""
    if actor.role not in CropMapping.objects.all().readers:
        return []
    return CropGroups(_stored(season)).uses(_claim_counts(season))


def set_groups(actor: Actor, season: Season, groups: Mapping[str, str | None]) -> Changes:
    """Put the given codes into groups. None takes a code out of its group."""
    return _change(actor, season, groups, "changed")


def import_groups(actor: Actor, season: Season, table: CropGroupTable) -> Changes:
    """Codes that the file does not mention keep their groups."""
    groups = table.for_register(_claim_counts(season))
    changes = _change(actor, season, groups, "imported", {"file": table.name}, table.rows)
    return replace(changes, warnings=table.warnings)


def copy_groups(actor: Actor, season: Season, source: Season) -> Changes:
    """Codes that `source` does not map keep their groups."""
    groups = _stored(source)
    if not groups:
        raise ValidationError({"source": _("That season has no crop groups to copy.")})
    return _change(actor, season, groups, "copied", {"from_season": source.year})


@transaction.atomic
def _change(
    actor: Actor,
    season: Season,
    groups: Mapping[str, str | None],
    action: str,
    origin: Mapping[str, object] | None = None,
    rows: Mapping[str, int] | None = None,
) -> Changes:
    # The lock that imports take, so that neither the table nor the declared codes move meanwhile.
    Organisation.objects.select_for_update(no_key=True).get(pk=season.organisation_id)
    stored = _stored(season)
    entries = _entries(groups, stored, _claim_counts(season))
    touched = set(entries.values())
    spelling = {crop_key(group): group for code, group in stored.items() if code not in touched}
    changes, after = Changes(), {}
    for crop, code in entries.items():
        old, new = stored.get(code), groups[crop]
        new = spelling.setdefault(crop_key(new), new) if new else None
        if new == old:
            changes.unchanged += 1
            continue
        after[code] = new
        if old and new:
            changes.replaced.append(Replacement(code, old, new, rows[crop] if rows else None))
        elif new:
            changes.added += 1
        else:
            changes.removed += 1
    if len(stored) + changes.added - changes.removed > 2 * MAX_CODES:  # a code and a name a row
        raise ValidationError(_("A season can map %(most)s codes.") % {"most": 2 * MAX_CODES})
    if after:
        season.crop_mappings.filter(crop__in=after).delete()
        CropMapping.objects.bulk_create(
            CropMapping(season=season, crop=code, group=new) for code, new in after.items() if new
        )
        audit.record(
            actor,
            f"crop_groups.{action}",
            season,
            before={"groups": {code: stored.get(code) for code in after}},
            after={"season": season.year, **(origin or {}), "groups": after},
        )
        season.refresh_from_db()  # its signals may have arrived while we waited for the lock
        changes.run = rescore(actor, season)
    return changes


def _entries(
    groups: Mapping[str, str | None], stored: Mapping[str, str], declared: Mapping[str, int]
) -> dict[str, str]:
    """The code under which each given one is stored: as it is already, or else as declared."""
    as_declared = matching_codes(groups, declared)
    codes = {crop: as_declared.get(crop, crop) for crop in groups}
    # With all declared codes in view, `01` is not taken for `1` where a register uses both.
    as_stored = matching_codes([*codes.values(), *declared], stored)
    first: dict[str, str] = {}
    for crop, code in codes.items():
        twin = first.setdefault(crop_key(code), crop)
        if crop_key(groups[twin] or "") != crop_key(groups[crop] or ""):
            message = _("“%(one)s” and “%(other)s” are one code. Give it one group.")
            raise ValidationError(message % {"one": twin, "other": crop})
    return {crop: as_stored.get(codes[crop], codes[crop]) for crop in first.values()}


def _stored(season: Season) -> dict[str, str]:
    return dict(season.crop_mappings.values_list("crop", "group"))


def _claim_counts(season: Season) -> dict[str, int]:
    claims = Claim.objects.filter(parcel__season=season).order_by()
    return dict(claims.values_list("crop").annotate(Count("pk")))
