from django.db import migrations

CREATE = """
    CREATE TABLE sensors_reading (
        device_id bigint NOT NULL REFERENCES sensors_device,
        time timestamptz NOT NULL,
        depth_cm real NOT NULL,
        moisture real,
        air_temperature real,
        relative_humidity real,
        wind_speed real,
        solar_radiation real,
        precipitation real,
        wind_direction real,
        pressure real,
        dew_point real,
        soil_temperature real,
        leaf_wetness real,
        air_temperature_min real,
        air_temperature_max real,
        PRIMARY KEY (device_id, time, depth_cm)
    ) PARTITION BY RANGE (time)
"""


class Migration(migrations.Migration):
    dependencies = [("sensors", "0001_initial")]

    operations = [migrations.RunSQL(CREATE, "DROP TABLE sensors_reading")]
