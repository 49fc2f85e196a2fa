"""A claim has an alert while it is doubtful and nobody has decided it."""

from django.db.models import Q

from alerts.episodes import Finding, open_alerts, report
from alerts.kinds import Kind, Severity
from alerts.notices import clear_settled
from core.actors import Actor
from parcels.models import Claim, Season
from parcelwatch.claims.thresholds import STILL_DOUBTED_PROBABILITY

COLUMNS = {
    "parcel": "pk",
    "name": "parcel__parcel_id",
    "longitude": "parcel__longitude",
    "latitude": "parcel__latitude",
}
EVIDENCE = ("wrong_probability", "reason", "run")


def watch_seasons(season_ids: list[int]) -> None:
    for season in Season.objects.filter(pk__in=season_ids).order_by("organisation"):
        _watch(season, Q(parcel__season=season))


def watch_claims(claim_ids: list[int]) -> None:
    for season in Season.objects.filter(parcels__in=claim_ids).distinct().order_by("organisation"):
        _watch(season, Q(parcel__season=season, parcel__in=claim_ids))


def _watch(season: Season, chosen: Q) -> None:
    alerts = open_alerts(season.organisation_id, Kind.CLAIM).filter(chosen)
    findings: dict[str, Finding | None] = dict.fromkeys(alerts.values_list("subject", flat=True))
    claims = Claim.objects.assessed_for(Actor.operator(season.organisation)).filter(chosen)
    suspects = claims.filter(Q(status="doubtful") | Q(pk__in=alerts.values("parcel")))
    found = [f"current__{name}" for name in (*EVIDENCE, "suggested_crop")]
    for row in suspects.values(*COLUMNS.values(), "status", "crop", "version", *found):
        subject = f"claim:{row['pk']}"
        evidence = {name: row[f"current__{name}"] for name in EVIDENCE}
        facts = {"crop": row["crop"], "claim_version": row["version"]}
        if row["status"] == "doubtful":
            severity, wording = Severity.ALERT, "claim.doubtful"
            facts["suggested_crop"] = row["current__suggested_crop"]
        elif row["status"] == "consistent" and (
            evidence["wrong_probability"] >= STILL_DOUBTED_PROBABILITY
        ):
            severity, wording = Severity.INFO, "claim.borderline"
        else:
            continue
        place = {name: row[column] for name, column in COLUMNS.items()}
        findings[subject] = Finding(severity, wording, **place, facts=facts, evidence=evidence)
    report(season.organisation_id, Kind.CLAIM, findings)
    clear_settled(season.organisation_id, chosen)
