from django.db import migrations, models

TRIGGERS = """
    -- Nothing reads the changes of a season that has no run, and its first import has the most.
    CREATE FUNCTION note_new_claims() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO parcels_claimchange (season_id, claim_id)
        SELECT season_id, parcel_id FROM (
            SELECT (SELECT season_id FROM parcels_parcel WHERE id = changed.parcel_id), parcel_id
            FROM changed OFFSET 0
        ) AS claim
        WHERE season_id = ANY(ARRAY(SELECT DISTINCT season_id FROM parcels_run));
        RETURN NULL;
    END $$;
    CREATE OR REPLACE TRIGGER note_new AFTER INSERT ON parcels_claim
        REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_new_claims();
    CREATE OR REPLACE TRIGGER note_redrawn
        AFTER UPDATE OF geometry, longitude, latitude, holding_id, parcel_id ON parcels_parcel
        FOR EACH ROW EXECUTE FUNCTION note_redrawn_parcel();
"""
FORMER_TRIGGER = """
    DROP FUNCTION note_new_claims CASCADE;
    CREATE TRIGGER note_new AFTER INSERT ON parcels_claim
        REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_changed_claims();
"""
# Their layout has changed. Until the next run, each web process reads the claims instead.
FORGET_OVERVIEWS = "TRUNCATE parcels_storedoverview, parcels_claimchange"


class Migration(migrations.Migration):
    dependencies = [("parcels", "0007_chip_kept_at")]

    operations = [
        migrations.RunSQL([FORGET_OVERVIEWS, TRIGGERS], [FORGET_OVERVIEWS, FORMER_TRIGGER]),
        migrations.RemoveIndex(model_name="claimchange", name="changes_in_season"),
        migrations.AddField(
            model_name="claimchange",
            name="transaction_id",
            field=models.BigIntegerField(
                db_default=models.Func(template="pg_current_xact_id()::text::int8")
            ),
        ),
        migrations.AddIndex(
            model_name="claimchange",
            index=models.Index(fields=["season_id", "transaction_id"], name="changes_in_season"),
        ),
    ]
