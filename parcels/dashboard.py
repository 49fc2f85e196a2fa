"""How far a season's casework has come, and how good its verdicts have proved."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from core.actors import Actor
from parcels.models import Claim, Decision, Review, Sample, Season, Status


def dashboard(actor: Actor, season: Season) -> dict[str, Any]:
    claims: QuerySet = Claim.objects.assessed_for(actor).filter(parcel__season=season)
    groups = list(
        claims.values("status", "verdict", "sampled", "assignee__username").annotate(n=Count("*"))
    )
    statuses: Counter[str] = Counter()
    verdicts: Counter[str | None] = Counter()
    for group in groups:
        statuses[group["status"]] += group["n"]
        verdicts[group["verdict"]] += group["n"]
    reviews = Review.objects.visible_to(actor).filter(claim__parcel__season=season)
    same_version = {"claim": OuterRef("claim"), "claim_version": OuterRef("claim_version")}
    last = Review.objects.filter(**same_version).order_by("-pk")
    standing = reviews.filter(pk=Subquery(last.values("pk")[:1]))
    flags = standing.filter(assessment__verdict=Status.DOUBTFUL)
    sample = Sample.objects.visible_to(actor).filter(season=season).last()
    return {
        "season": season,
        "statuses": {status: statuses[status] for status in Status.values},
        "inspectors": _progress(groups, standing),
        "unassigned": sum(g["n"] for g in groups if _is_due(g) and not g["assignee__username"]),
        "precision": _share_rejected(Counter(flags.values_list("decision", flat=True))),
        "not_assessable": _share(
            verdicts[Status.NOT_ASSESSABLE], verdicts.total() - verdicts[None]
        ),
        "notices": _notices(claims),
        **_quality(sample, last),
    }


def _is_open(group: dict[str, Any]) -> bool:
    return group["status"] not in (*Decision.values, Status.WITHDRAWN)


def _is_due(group: dict[str, Any]) -> bool:
    return _is_open(group) and (group["sampled"] or group["status"] == Status.DOUBTFUL)


def _progress(groups: list[dict[str, Any]], standing: QuerySet) -> list[dict[str, Any]]:
    """Assignments count for the assignee; decisions, for whoever made them."""
    columns = ["assigned", "open", *Decision.values]
    people: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(columns, 0))
    for group in groups:
        if name := group["assignee__username"]:
            people[name]["assigned"] += group["n"]
            people[name]["open"] += group["n"] * _is_open(group)
    for name, decision, count in standing.values_list("decided_by", "decision").annotate(
        n=Count("*")
    ):
        people[name][decision] += count
    return [{"name": name, **people[name]} for name in sorted(people)]


def _quality(sample: Sample | None, last_review: QuerySet) -> dict[str, Any]:
    if sample is None:
        return {"sample": None, "sample_decided": None, "miss_rate": _share(0, 0)}
    members = sample.members.annotate(decision=Subquery(last_review.values("decision")[:1]))
    decided = [row for row in members.values_list("verdict", "decision") if row[1]]
    greens = Counter(decision for verdict, decision in decided if verdict == Status.CONSISTENT)
    return {"sample": sample, "sample_decided": len(decided), "miss_rate": _share_rejected(greens)}


def _notices(claims: QuerySet) -> dict[str, int]:
    unsettled = Q(decision="", version=F("notices__claim_version"))
    waiting = unsettled & Q(notices__answered_at=None)
    today = timezone.localdate()
    return claims.aggregate(
        released=Count("notices"),
        answered=Count("notices__answered_at"),
        waiting=Count("notices", filter=waiting & Q(notices__deadline__gte=today)),
        overdue=Count("notices", filter=waiting & Q(notices__deadline__lt=today)),
        settled=Count("notices", filter=~unsettled),
    )


def _share_rejected(decisions: Counter[str]) -> dict[str, Any]:
    count, total = decisions[Decision.REJECTED], decisions.total()
    return _share(count, total) | (_wilson_interval(count, total) if total else {})


def _share(count: int, total: int) -> dict[str, Any]:
    value = count / total if total else None
    return {"count": count, "total": total, "value": value, "low": None, "high": None}


def _wilson_interval(count: int, total: int, z: float = 1.959964) -> dict[str, float]:
    """95%. Written out, since importing scipy.stats would cost each web process a second."""
    centre = (count + z**2 / 2) / (total + z**2)
    reach = z * (count * (total - count) / total + z**2 / 4) ** 0.5 / (total + z**2)
    return {"low": centre - reach if count else 0, "high": centre + reach if count < total else 1}
