"""Draws a season's quality sample, in a way that an auditor can repeat without this software."""

import hashlib
import heapq
import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from core import audit
from core.actors import Actor
from core.errors import ConflictError
from parcels.models import Claim, Sample, SampledClaim, Season

MAX_SEED = 2**31 - 1
MAX_SIZE = 10_000


@transaction.atomic
def draw_sample(actor: Actor, season: Season, size: int, seed: int | None = None) -> Sample:
    """The claims with the lowest SHA-256 of `seed:parcel_id`, whatever their verdicts."""
    season = Season.objects.select_for_update(no_key=True).get(pk=season.pk)
    if season.current_run_id is None:
        raise ConflictError(_("Draw the sample once the season has been scored."))
    seed = secrets.randbelow(MAX_SEED + 1) if seed is None else seed
    claims: QuerySet = Claim.objects.assessed_for(actor).filter(parcel__season=season)
    population = claims.filter(withdrawn=False).values_list(
        "parcel__parcel_id", "pk", "version", "verdict"
    )
    if size > len(population):
        message = _("This season has only %(count)s claims.")
        raise ValidationError({"size": message % {"count": len(population)}})
    drawn = heapq.nsmallest(
        size, population, key=lambda row: hashlib.sha256(f"{seed}:{row[0]}".encode()).digest()
    )
    facts = {"seed": seed, "size": size, "population": len(population)}
    before = season.samples.values(*facts).last()
    sample = season.samples.create(drawn_by=actor.name, **facts)
    SampledClaim.objects.bulk_create(
        SampledClaim(sample=sample, claim_id=pk, claim_version=version, verdict=verdict or "")
        for _parcel_id, pk, version, verdict in drawn
    )
    Claim.objects.filter(parcel__season=season, sampled=True).update(sampled=False)
    Claim.objects.filter(pk__in=sample.members.values("claim")).update(sampled=True)
    audit.record(actor, "season.sampled", season, before=before, after=facts)
    return sample
