"""`fiware`: the context brokers that an organisation is connected to."""

import sys
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from monitoring.commands.organisations import Org, operator_of
from monitoring.errors import ServiceError
from monitoring.service import connected

app = typer.Typer(no_args_is_help=True, help="Exchange data with FIWARE context brokers.")

Url = Annotated[str, typer.Argument(metavar="URL", help="Such as http://orion:1026.")]


class HumidityScale(StrEnum):
    fraction = "fraction"
    percent = "percent"


@app.command()
def connect(
    url: Url,
    org: Org,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Of stations that are created.")],
    ld: Annotated[bool, typer.Option("--ld", help="Speak NGSI-LD, not NGSI v2.")] = False,
    service: Annotated[str, typer.Option(help="The broker's service or tenant.")] = "",
    service_path: Annotated[str, typer.Option(help="In NGSI v2. By default, all paths.")] = "",
    humidity_scale: Annotated[
        HumidityScale, typer.Option(case_sensitive=False, help="Saturated air is 1, or 100.")
    ] = HumidityScale.fraction,
    publish: Annotated[
        bool, typer.Option("--publish", help="Send forecasts and frost and sensor alerts back.")
    ] = False,
) -> None:
    """Subscribe to a broker's weather observations. Run it again to change the settings."""
    with connected(), operator_of(org) as actor:
        from django.conf import settings

        from sensors.fiware import brokers
        from sensors.fiware.client import BrokerError

        try:
            broker = brokers.connect(
                actor,
                url,
                zone=timezone,
                ld=ld,
                service=service,
                service_path=service_path,
                humidity_scale=humidity_scale.value,
                publish=publish,
            )
        except BrokerError as error:
            raise ServiceError(str(error)) from error
    print(f"Connected to {broker}. It must be able to reach {settings.PUBLIC_URL}.")


@app.command()
def disconnect(
    url: Url,
    org: Org,
    service: Annotated[str | None, typer.Option(help="Only this service or tenant.")] = None,
    service_path: Annotated[str | None, typer.Option(help="Only this path.")] = None,
) -> None:
    """End the subscription and its key. Stations and readings stay."""
    with connected(), operator_of(org) as actor:
        from sensors.fiware import brokers
        from sensors.models import Broker

        chosen = Broker.objects.filter(organisation=actor.organisation, url=brokers.base_url(url))
        if service is not None:
            chosen = chosen.filter(service__iexact=service)
        if service_path is not None:
            chosen = chosen.filter(service_path=service_path)
        if not chosen:
            raise typer.BadParameter(f"{org} has no such broker; see `fiware status`")
        for broker in chosen:
            if error := brokers.disconnect(actor, broker):
                print(f"Delete subscription {broker.subscription_id}: {error}", file=sys.stderr)
            print(f"Disconnected from {broker}.")


@app.command()
def status(org: Org) -> None:
    """Show each broker's settings, what last worked, and the last error."""
    with connected(), operator_of(org) as actor:
        from sensors.models import Broker

        brokers = Broker.objects.filter(organisation=actor.organisation).order_by("pk")
        for broker in brokers:
            state = "failing" if broker.failing else "working" if broker.visited_at else "new"
            facts = {
                "settings": f"{'NGSI-LD' if broker.ld else 'NGSI v2'}, {broker.timezone}, "
                f"humidity as {broker.humidity_scale}",
                "subscription": broker.subscription_id,
                "last poll": _when(broker.polled_at),
                "rejected in it": broker.last_rejection or "nothing",
                "last published": _when(broker.published_at) if broker.publishing_since else "off",
                "last error": f"{_when(broker.last_error_at)} {broker.last_error}".strip(),
            }
            print(f"{broker}: {state}")
            for name, fact in facts.items():
                print(f"  {name}: {fact}")
        if not brokers:
            print(f"{org} has no broker; see `fiware connect`.")


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC" if moment else "never"
