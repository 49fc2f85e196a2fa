"""The pending work of sensors; see `core.pending`. Each key is a device's id."""

STATION_CHANGED = "sensors.station"  # by readings or by an edit
STATION_DUE = "sensors.hourly"  # apart, so that a reading never waits for the whole round
MODEL_DUE = "sensors.training"
OUTLOOK_DUE = "sensors.outlook"
PROBE_CHANGED = "sensors.probe"
PROBE_DUE = "sensors.probe_hourly"
RAIN_LATE = "sensors.rain"  # at a station
WEATHER_LATE = "sensors.late_weather"  # for a day that rust was already rated on
# The key is an organisation's id.
RUST_DUE = "sensors.rust"
# The key is a weather cell's id.
CELL_DUE = "sensors.cell"
# The key is a parcel's id.
SITE_CHANGED = "sensors.site"
FROST_LEFT = "sensors.frost_left"  # of this parcel and all later ones
# The key is an organisation's id.
SCOUTING_CHANGED = "sensors.scouting"
# The key is a FIWARE broker's id.
BROKER_DUE = "sensors.broker"
