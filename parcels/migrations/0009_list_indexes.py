from django.db import migrations

# The orders of the list of claims, other than the queue's: by id, and by parcel id for a search.
INDEXES = """
    CREATE INDEX parcels_in_season ON parcels_parcel (season_id, id);
    CREATE INDEX parcels_to_search ON parcels_parcel
        (season_id, (UPPER(parcel_id COLLATE "default") COLLATE "C"), id);
"""
NO_INDEXES = "DROP INDEX parcels_in_season, parcels_to_search"


class Migration(migrations.Migration):
    dependencies = [("parcels", "0008_changes_by_transaction")]

    operations = [migrations.RunSQL([INDEXES], NO_INDEXES)]
