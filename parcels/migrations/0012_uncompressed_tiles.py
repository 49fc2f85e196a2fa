from django.db import migrations

# Every worker reads all of a run's tiles, which compress slowly and little.
STORAGE = """
    ALTER TABLE parcels_runtile
        ALTER claims SET STORAGE {0}, ALTER similarity SET STORAGE {0}
"""


class Migration(migrations.Migration):
    dependencies = [("parcels", "0011_holding_of_parcel")]

    operations = [migrations.RunSQL([STORAGE.format("EXTERNAL")], [STORAGE.format("EXTENDED")])]
