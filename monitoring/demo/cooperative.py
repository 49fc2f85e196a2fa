"""The demo's second organisation: a synthetic coffee cooperative."""

from pathlib import Path

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from core import pending
from core.actors import Role
from core.members import set_role
from core.models import Holding, Job, Organisation, User
from monitoring.demo import coffee_plots
from monitoring.demo.district import USERNAME, demo_password, name_in_use, operator
from parcels.importing.uploads import queue_upload
from parcels.models import Import, Parcel
from sensors.models import ScoutingRecord, Site
from sensors.topics import SCOUTING_CHANGED, SITE_CHANGED

SLUG = "demo-coffee"
# Organisations are in order of name, and the district is to open first.
NAME = "Highland coffee cooperative (synthetic)"
GROWER = "grower"
SCOUTED_EVERY = 2


@transaction.atomic
def load_cooperative(home: Path) -> list[str]:
    """Queue the plots unless they are loaded, and return the line that tells of them."""
    organisation, is_new = Organisation.objects.get_or_create(slug=SLUG, defaults={"name": NAME})
    if (
        organisation.name != NAME
        and not organisation.membership_set.filter(user__username=USERNAME).exists()
    ):
        raise name_in_use(SLUG)
    actor = operator(SLUG)
    if not is_loading() and not Parcel.objects.visible_to(actor).exists():
        plots = coffee_plots.plots().assign(season=timezone.now().year)
        file = ContentFile(plots.to_json(drop_id=True).encode(), "plots.geojson")
        queue_upload(actor, Import.Kind.PARCELS, file, {})
    if is_new:
        set_role(actor, User.objects.get(username=USERNAME), Role.ADMIN)
        if not User.objects.filter(username=GROWER).exists():
            name = coffee_plots.plots()["holding"].iloc[0]
            farm = Holding.objects.create(organisation=organisation, name=name)
            grower = User.objects.create_user(GROWER, password=demo_password(home))
            set_role(actor, grower, Role.FARMER, farm)
    return [f"Coffee rust: switch to the cooperative, or log in as its farmer, {GROWER}"]


@transaction.atomic
def describe_plots() -> None:
    """Site values and scouting, once the plots are there."""
    actor, rng = operator(SLUG), np.random.default_rng(8)
    owner = {"organisation": actor.organisation}
    if Site.objects.filter(**owner).exists():
        return
    plots = list(Parcel.objects.visible_to(actor).order_by("parcel_id"))
    if not plots:
        return
    Site.objects.bulk_create(
        Site(parcel_id=plot.parcel_id, rust_values=coffee_plots.site_values(rng), **owner)
        for plot in plots
    )
    ScoutingRecord.objects.bulk_create(
        ScoutingRecord(
            parcel=plot,
            date=day,
            leaves_inspected=coffee_plots.LEAVES,
            leaves_with_rust=with_rust,
            incidence=100 * with_rust / coffee_plots.LEAVES,
            recorded_by=actor.name,
            **owner,
        )
        for plot in plots[::SCOUTED_EVERY]
        for day, with_rust in coffee_plots.visits(rng, timezone.localdate())
    )
    pending.note(SITE_CHANGED, [plot.pk for plot in plots])
    pending.note(SCOUTING_CHANGED, [actor.organisation.pk])


def is_loading() -> bool:
    """Only at first: later imports are not the demo's to wait for."""
    actor = operator(SLUG)
    is_busy = Job.objects.visible_to(actor).unfinished().exists()
    return is_busy and not Parcel.objects.visible_to(actor).exists()
