"""The `--org` option."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from core.actors import Actor

Org = Annotated[str, typer.Option("--org", metavar="SLUG", help="The organisation's short name.")]


@contextmanager
def operator_of(
    slug: str, *, create: bool = False, season_start: str | None = None
) -> Iterator["Actor"]:
    """One transaction in an organisation. Values that its models refuse are usage errors."""
    from django.core.exceptions import ValidationError
    from django.db import transaction

    from core.actors import Actor
    from core.models import Organisation

    slug = slug.lower()
    try:
        with transaction.atomic():
            if create:
                Organisation(slug=slug, name=slug).clean_fields()
                Organisation.objects.get_or_create(slug=slug, defaults={"name": slug})
            organisation = Organisation.objects.filter(slug=slug).first()
            if organisation is None:
                known = ", ".join(Organisation.objects.values_list("slug", flat=True)) or "none"
                raise typer.BadParameter(
                    f"no organisation is called {slug!r} (known: {known}); "
                    "`import parcels` creates one",
                    param_hint="--org",
                )
            if season_start:
                organisation.season_start = season_start
                organisation.full_clean()
                organisation.save()
            yield Actor.operator(organisation)
    except ValidationError as error:
        raise typer.BadParameter(" ".join(error.messages)) from error
