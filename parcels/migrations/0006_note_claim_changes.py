from django.db import migrations

TRIGGERS = """
    CREATE FUNCTION note_changed_claims() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO parcels_claimchange (season_id, claim_id)
        SELECT (SELECT season_id FROM parcels_parcel WHERE id = changed.parcel_id), parcel_id
        FROM changed;
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_new AFTER INSERT ON parcels_claim
        REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_changed_claims();
    CREATE TRIGGER note_changed AFTER UPDATE ON parcels_claim
        REFERENCING NEW TABLE AS changed EXECUTE FUNCTION note_changed_claims();

    CREATE FUNCTION note_redrawn_parcel() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO parcels_claimchange (season_id, claim_id) VALUES (NEW.season_id, NEW.id);
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_redrawn AFTER UPDATE OF geometry, longitude, latitude ON parcels_parcel
        FOR EACH ROW EXECUTE FUNCTION note_redrawn_parcel();

    -- Compressing an overview would take longer than reading it whole.
    ALTER TABLE parcels_storedoverview ALTER columns SET STORAGE EXTERNAL;
"""
NO_TRIGGERS = "DROP FUNCTION note_changed_claims, note_redrawn_parcel CASCADE"


class Migration(migrations.Migration):
    dependencies = [("parcels", "0005_casework")]

    operations = [migrations.RunSQL([TRIGGERS], NO_TRIGGERS)]
