import json
from datetime import UTC, datetime, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone
from rest_framework.test import APIClient

from alerts import fiware
from alerts.episodes import report
from alerts.fiware_clock import note_due_brokers
from alerts.kinds import Kind
from core.actors import Role
from sensors.fiware import brokers, client, ingest
from sensors.fiware.keys import key_of
from sensors.models import Broker, Device, FrostForecast
from sensors.readings import load_readings
from sensors.topics import BROKER_DUE
from tests.harness import orion as harness
from tests.harness.agency import Agency
from tests.harness.alerting import finding
from workers.tasks import drain_pending

NOTIFY = "/api/v1/fiware/notify/"
AT = "2024-04-20T03:00:00.000Z"
POINT = {"type": "Point", "coordinates": [11.25, 46.4, 230]}
WEATHER = "https://smartdatamodels.org/dataModel.Weather/"
both = pytest.mark.parametrize("ld", [False, True])


def plain(entity_id="urn:north", **given):
    usual = {"dateObserved": AT, "location": POINT, "temperature": -1.5, "relativeHumidity": 0.85}
    return {"id": entity_id, "type": "WeatherObserved"} | usual | given


V2 = plain(
    dateObserved={"type": "DateTime", "value": AT, "metadata": {}},
    location={"type": "geo:point", "value": "46.4, 11.25", "metadata": {}},
    temperature={"value": 29.3, "metadata": {"unitCode": {"type": "Text", "value": "FAH"}}},
    relativeHumidity={"type": "Number", "value": "0.85", "metadata": {}},
)
LD = {
    "id": "urn:anything",
    "type": WEATHER + "WeatherObserved",
    "location": {"type": "GeoProperty", "value": POINT},
    WEATHER + "refDevice": {"type": "Relationship", "object": "urn:north"},
    "https://smartdatamodels.org/dateObserved": {
        "type": "Property",
        "value": {"@type": "DateTime", "@value": "2024-04-20T05:00:00+02:00"},
    },
    WEATHER + "temperature": {"type": "Property", "value": 271.65, "unitCode": "KEL"},
    WEATHER + "relativeHumidity": {"type": "Property", "value": 85, "unitCode": "P1"},
}


@pytest.fixture
def orion():
    with harness.serving() as server:
        yield server


def notify(agency, *entities, query="?timezone=Europe/Rome", media="application/json"):
    body = json.dumps({"data": entities})
    response = agency.client(Role.ADVISER).post(NOTIFY + query, body, content_type=media)
    assert response.status_code == 200, response.content
    return response.json()["results"]


def readings(external_id="urn:north"):
    pk = Device.objects.get(external_id=external_id).pk
    return load_readings([pk])[pk].to_dict("list")


def connect(agency, orion, **options):
    return brokers.connect(agency.actor, orion.url, zone="Europe/Rome", **options)


def visit():
    """As when the next poll is due."""
    earlier = timezone.now() - fiware.POLL_EVERY
    Broker.objects.update(visited_at=earlier)
    Broker.objects.exclude(polled_at=None).update(polled_at=earlier)
    note_due_brokers()
    drain_pending(BROKER_DUE)


def fault(agency, name="North"):
    found = name and finding(name, wording="sensor.faulty", facts={})
    report(agency.organisation.pk, Kind.SENSOR, {"station:1": found})


@pytest.mark.parametrize(
    "entity",
    [plain(), V2, LD, plain(dateObserved=f"2024-04-20T02:00:00Z/{AT}"), plain(windSpeed=None)],
)
@pytest.mark.parametrize("media", ["application/json", "application/ld+json"])
def test_every_form_gives_the_same_reading(empty, entity, media):
    assert notify(empty, entity, entity, media=media)[0]["problems"] == []
    station = Device.objects.get()
    assert (station.location.coords, station.timezone) == ((11.25, 46.4), "Europe/Rome")
    assert readings() == {
        "time": [datetime(2024, 4, 20, 3, tzinfo=UTC)],
        "air_temperature": [-1.5],
        "relative_humidity": [85],
    }


@pytest.mark.parametrize(
    ("scale", "humidity"),
    [
        ("fraction", 85),
        ("percent", 0.85),
        ("percent", 140),
        ("fraction", True),
        ("fraction", "NaN"),
        ("fraction", {"value": 0.5, "unitCode": "CEL"}),
        ("fraction", {"value": 0.5, "observedAt": "2024-03-01T00:00:00Z"}),
    ],
)
def test_a_bad_value_does_not_cost_the_temperature(empty, scale, humidity):
    query = f"?timezone=UTC&humidity_scale={scale}"
    [result] = notify(empty, plain(relativeHumidity=humidity), query=query)
    assert result["problems"][0].startswith("relativeHumidity")
    assert list(readings()) == ["time", "air_temperature"]


def test_each_entity_has_its_own_result(empty):
    bad = [
        plain(dateObserved="2024-04-20"),
        plain(dateObserved=(timezone.now() + timedelta(minutes=30)).isoformat()),
        plain("a\0b"),
        plain(refDevice=["a", "b"]),
        plain(location=None),
        plain(location={"coordinates": [0, 0]}),
        plain(location={"type": "Polygon", "coordinates": [[[1, 2]]]}),
        plain(temperature={"value": 1, "unitCode": "XYZ"}, relativeHumidity=None),
    ]
    results = notify(empty, *bad, 7, plain(type="WeatherForecast"), plain())
    assert [each["status"] for each in results] == ["rejected"] * 8 + ["ignored"] * 2 + ["stored"]
    assert Device.objects.count() == 1


def test_a_time_in_the_id_makes_no_new_station_but_a_serial_number_does(empty):
    stamps = ["-2024-04-20T03:00:00.00Z", ":20240420T030000Z", "_1713582000", "-202404200500"]
    serials = ["-1234567890", "-1234567891"]
    notify(empty, *[plain(f"urn:north{end}", name="North") for end in stamps + serials])
    assert list(Device.objects.order_by("pk").values_list("external_id", "name")) == [
        ("urn:north", "North"),
        ("urn:north-1234567890", "North (2)"),
        ("urn:north-1234567891", "North (3)"),
    ]


def test_stations_are_created_only_with_a_zone_and_up_to_a_limit(empty, monkeypatch):
    monkeypatch.setattr(ingest, "MAX_STATIONS", 1)
    assert "timezone" in notify(empty, plain(), query="")[0]["problems"][0]
    assert [each["status"] for each in notify(empty, plain(), plain("b"))] == ["stored", "rejected"]
    assert notify(empty, plain(), query="")[0]["status"] == "stored"
    assert notify(Agency("other"), plain(), query="")[0]["status"] == "rejected"


def test_bad_requests_are_refused(empty):
    def status(caller, query="", body=None):
        return caller.post(NOTIFY + query, body or {"data": []}, format="json").status_code

    assert status(APIClient()) == 401
    assert status(empty.client(read_only=True)) == 403
    assert status(empty.client(), "?timezone=Mars") == 400
    assert status(empty.client(), body=[1]) == 400


@both
def test_connecting_twice_leaves_one_subscription_whose_key_opens_nothing_else(empty, orion, ld):
    connect(empty, orion, ld=ld, service="valley")
    broker = connect(empty, orion, ld=ld, service="valley", humidity_scale="percent")
    [answer] = orion.observe(LD if ld else plain(relativeHumidity=85), "valley")
    assert answer.status_code == 200
    assert readings()["relative_humidity"] == [85]
    holder = APIClient(headers={"Authorization": f"Bearer {key_of(broker)}"})
    assert holder.get("/api/v1/claims/").status_code == 401

    assert brokers.disconnect(empty.actor, broker) is None
    assert not orion.subscriptions
    assert holder.post(NOTIFY, {"data": []}, format="json").status_code == 401


def test_a_failed_connection_leaves_nothing_and_a_dead_broker_can_be_dropped(empty, orion):
    with pytest.raises(ValidationError):
        connect(empty, orion, service_path="no slash")
    broker = connect(empty, orion)
    orion.down = True
    with pytest.raises(client.BrokerError, match="503"):
        connect(empty, orion, service="other")
    assert "503" in brokers.disconnect(empty.actor, broker)
    assert not Broker.objects.exists()


@both
def test_a_poll_pages_through_missed_readings_and_renews_the_subscription(
    empty, orion, ld, monkeypatch
):
    monkeypatch.setattr(client, "PAGE_ROWS", 2)
    connect(empty, orion, ld=ld)
    visit()
    orion.subscriptions.clear()
    for hour in range(5):
        at = f"2024-04-20T0{hour}:00:00Z"
        orion.put(plain(f"urn:north-{at}", dateObserved=at, temperature=hour))
    orion.put(plain("urn:lost", location=None))
    fault(empty)
    visit()
    assert readings()["air_temperature"] == [0, 1, 2, 3, 4]
    assert "1 of 6, such as urn:lost" in Broker.objects.get().last_rejection
    assert len(orion.subscriptions) == 1
    assert not orion.batches


@both
def test_publishing_outlasts_an_outage_and_leaves_claims_out(empty, orion, ld):
    fault(empty, "Long over")
    fault(empty, None)
    connect(empty, orion, ld=ld, publish=True, service_path="" if ld else "/valley/#")
    notify(empty, plain(name="L'Horta (low)"))
    station = Device.objects.get()
    for hour in 1, 2:
        forecast = FrostForecast.objects.create(
            station=station,
            issued=datetime(2024, 4, 20, hour, tzinfo=UTC),
            provisional=False,
            hours={"temperature": list(range(-hour, 24 - hour)), "wet_bulb": [None] * 24},
        )
    fault(empty, station.name)
    report(empty.organisation.pk, Kind.CLAIM, {"claim:1": finding()})
    fault(Agency("other"))

    orion.down, orion.refusing = not ld, True
    visit()
    assert Broker.objects.get().failing
    orion.down = orion.refusing = False
    visit()
    visit()
    assert [len(batch) for batch in orion.batches] == [1, 1]
    [alert], [published] = orion.of_type("Alert"), orion.of_type("WeatherForecast")
    assert alert["name"]["value"] == "L\u2019Horta [low]"
    assert "validTo" not in alert
    assert published["dayMinimum"]["value"] == {"temperature": -2}
    broker = Broker.objects.get()
    assert not broker.failing
    assert ("207" if ld else "503") in broker.last_error
    assert {each["status"] for each in notify(empty, alert, published)} == {"ignored"}

    fault(empty, None)
    forecast.hours["temperature"][0] = -7
    forecast.save()
    note_due_brokers()  # news does not wait for the next visit
    drain_pending(BROKER_DUE)
    [alert], [published] = orion.of_type("Alert"), orion.of_type("WeatherForecast")
    assert alert["data"]["value"]["state"] == "cleared"
    assert "validTo" in alert
    assert published["dayMinimum"]["value"] == {"temperature": -7}
