import django.contrib.postgres.fields
import django.db.models.functions.datetime
from django.db import migrations, models

NOTE = """
    CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO sensors_riskchange (organisation_id, in_register, parcel_ids)
        SELECT {organisation}, {in_register}, CASE WHEN count(*) <= 200000 THEN array_agg({id}) END
        FROM {rows} GROUP BY {group};
        RETURN NULL;
    END $$;
"""
OF_SEASON = {
    "organisation": "(SELECT organisation_id FROM parcels_season WHERE id = season_id)",
    "in_register": "true",
    "id": "changed.id",
    "group": "season_id",
}
# EXCEPT, since a plan for a join would be kept from a statement of one row for one of a million.
NEW_CROPS = """(
    SELECT parcel_id AS id,
           (SELECT season_id FROM parcels_parcel WHERE id = claim.parcel_id) AS season_id
    FROM (SELECT parcel_id, crop FROM changed EXCEPT SELECT parcel_id, crop FROM former) AS claim
) AS changed"""
TRIGGERS = [
    NOTE.format(
        name="note_changed_risks",
        organisation="organisation_id",
        in_register="false",
        id="parcel_id",
        rows="changed",
        group="organisation_id",
    ),
    NOTE.format(name="note_parcels_for_risks", rows="changed", **OF_SEASON),
    NOTE.format(name="note_crops_for_risks", rows=NEW_CROPS, **OF_SEASON),
    *(
        f"""
        CREATE TRIGGER note_{event}_for_risks AFTER {event} ON {table}
            REFERENCING {side} TABLE AS changed EXECUTE FUNCTION {function}()
        """
        for table, function in [
            ("sensors_risk", "note_changed_risks"),
            ("parcels_parcel", "note_parcels_for_risks"),
        ]
        for event, side in [("insert", "NEW"), ("update", "NEW"), ("delete", "OLD")]
    ),
    # A claim is made and removed in the same transaction as its parcel.
    """
    CREATE TRIGGER note_update_for_risks AFTER UPDATE ON parcels_claim
        REFERENCING NEW TABLE AS changed OLD TABLE AS former EXECUTE FUNCTION note_crops_for_risks()
    """,
]
NO_TRIGGERS = (
    "DROP FUNCTION note_changed_risks, note_parcels_for_risks, note_crops_for_risks CASCADE"
)


class Migration(migrations.Migration):
    dependencies = [("sensors", "0007_risks_by_end")]

    operations = [
        migrations.CreateModel(
            name="RiskChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organisation_id", models.BigIntegerField()),
                (
                    "parcel_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), null=True, size=None
                    ),
                ),
                ("in_register", models.BooleanField()),
                (
                    "transaction_id",
                    models.BigIntegerField(
                        db_default=models.Func(template="pg_current_xact_id()::text::int8")
                    ),
                ),
                (
                    "noted_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["organisation_id", "transaction_id"], name="recent_risk_changes"
                    )
                ]
            },
        ),
        migrations.RunSQL([*TRIGGERS], NO_TRIGGERS),
    ]
