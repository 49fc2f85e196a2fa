"""Loads the synthetic demo through the same uploads, workers and runs as real data."""

from pathlib import Path

from django.core.files import File
from django.db import transaction

from alerts.models import Channel, Contact, Subscription
from core.actors import Actor, Role
from core.members import set_role
from core.models import Job, Membership, Organisation, User
from monitoring.errors import ServiceError
from monitoring.home import demo_data_dir, kept_secret
from parcels.importing.uploads import queue_upload
from parcels.models import Import, Season

SLUG = "demo"
NAME = "Demo district (synthetic)"
USERNAME = "demo"
EMAIL = "demo@example.org"
PASSWORD_LENGTH = 16
FILES = {Import.Kind.PARCELS: "parcels.gpkg", Import.Kind.SIGNALS: "signals.parquet"}


@transaction.atomic
def load_demo(home: Path) -> list[str]:
    """Queue the demo's files unless they are loaded, and return the lines that give the login."""
    password = demo_password(home)
    organisation, is_new = Organisation.objects.get_or_create(slug=SLUG, defaults={"name": NAME})
    actor = operator()
    if is_new and not User.objects.filter(username=USERNAME).exists():
        user = User.objects.create_user(USERNAME, EMAIL, password)
        set_role(actor, user, Role.ADMIN)
        owner = {"organisation": organisation, "user": user}
        mailbox = Contact.objects.create(channel=Channel.EMAIL, address=EMAIL, **owner)
        everything = Subscription.objects.create(name="Everything", **owner)
        everything.steps.create(position=0, contact=mailbox)
    login = Membership.objects.visible_to(actor).filter(user__username=USERNAME).first()
    if login is None:
        raise name_in_use(SLUG)
    if not _is_scored() and not Job.objects.visible_to(actor).unfinished().exists():
        for kind, name in FILES.items():
            with (demo_data_dir() / name).open("rb") as file:
                queue_upload(actor, kind, File(file, name), {})
    shown = password if is_new or login.user.check_password(password) else "(the one you set)"
    return [f"Username: {USERNAME}", f"Password: {shown}"]


def demo_password(home: Path) -> str:
    return kept_secret(home, "demo_password")[:PASSWORD_LENGTH]


def name_in_use(slug: str) -> ServiceError:
    return ServiceError(
        f"The name {slug!r} is in use here. Give the demo another PARCELWATCH_HOME."
    )


def demo_is_ready() -> bool:
    jobs = Job.objects.filter(organisation__slug=SLUG)
    # Asked first: a run that ends between the two questions has by then been published.
    busy = jobs.unfinished().exists()
    if _is_scored():
        return True
    if busy:
        return False
    errors = jobs.exclude(error="").order_by("pk").values_list("error", flat=True)
    raise ServiceError(f"The demo could not be loaded. {errors.last() or ''}")


def operator(slug: str = SLUG) -> Actor:
    return Actor.operator(Organisation.objects.get(slug=slug), "demo")


def _is_scored() -> bool:
    return Season.objects.filter(organisation__slug=SLUG).exclude(current_run=None).exists()
