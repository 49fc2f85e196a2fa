"""Who does each kind of pending work, on which queue, and how many keys at a time."""

from typing import NamedTuple

from parcels import topics as parcels
from sensors import topics as sensors

# Nothing slow may be put on the urgent queue: a frost alarm would wait behind it.
URGENT, DEFAULT, HEAVY = "urgent", "default", "heavy"


class Work(NamedTuple):
    handler: str
    queue: str = DEFAULT
    batch_rows: int = 200
    solo: bool = False


PENDING_WORK = {
    parcels.SEASON_CHANGED: Work("alerts.watches.claims.watch_seasons"),
    parcels.CLAIM_CHANGED: Work("alerts.watches.claims.watch_claims"),
    parcels.CLAIM_AMENDED: Work(
        "parcels.scoring.amendments.rescore_claims", batch_rows=1, solo=True
    ),
    parcels.RUN_OUTDATED: Work("parcels.scoring.amendments.note_amended_meanwhile"),
    parcels.RUN_PUBLISHED: Work("parcels.scoring.pruning.prune_after", HEAVY, batch_rows=1),
    parcels.CROP_CHANGED: Work("alerts.watches.fields.watch_sites"),
    parcels.REGISTER_CHANGED: Work("alerts.watches.fields.watch_registers", batch_rows=1),
    sensors.SITE_CHANGED: Work("alerts.watches.fields.watch_sites"),
    sensors.STATION_CHANGED: Work("alerts.watches.frost.watch_stations", URGENT, 25),
    sensors.STATION_DUE: Work("alerts.watches.frost.watch_stations", URGENT, 20, solo=True),
    sensors.FROST_LEFT: Work("alerts.watches.frost.watch_parcels_left", batch_rows=1, solo=True),
    sensors.PROBE_CHANGED: Work("alerts.watches.soil.watch_probes", batch_rows=25),
    sensors.PROBE_DUE: Work("alerts.watches.soil.watch_probes", batch_rows=20, solo=True),
    sensors.RAIN_LATE: Work("alerts.watches.soil.watch_late_rain"),
    sensors.RUST_DUE: Work("alerts.watches.rust.watch_rounds", batch_rows=1, solo=True),
    sensors.WEATHER_LATE: Work("alerts.watches.rust.watch_late_weather", solo=True),
    sensors.CELL_DUE: Work("sensors.rust.weather_cells.refresh_cells", batch_rows=1, solo=True),
    sensors.MODEL_DUE: Work("sensors.frost.training.train_stations", batch_rows=1, solo=True),
    sensors.SCOUTING_CHANGED: Work("sensors.rust.incidence.train_organisations", solo=True),
    sensors.BROKER_DUE: Work("alerts.fiware.visit_brokers", batch_rows=1, solo=True),
    sensors.OUTLOOK_DUE: Work("sensors.frost.outlooks.refresh_outlooks", batch_rows=1, solo=True),
}
