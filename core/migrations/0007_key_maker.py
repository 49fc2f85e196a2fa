from django.db import migrations, models

FROM_THE_AUDIT_TRAIL = """
    UPDATE core_apikey SET made_by = actor FROM core_auditentry
    WHERE action = 'key.created' AND subject_type = 'apikey' AND subject_id = core_apikey.id
"""


class Migration(migrations.Migration):
    dependencies = [("core", "0006_invitation")]

    operations = [
        migrations.AddField(
            "apikey",
            "made_by",
            models.CharField("made by", default="", editable=False, max_length=200),
            preserve_default=False,
        ),
        migrations.AddField(
            "apikey", "orphaned_at", models.DateTimeField(editable=False, null=True)
        ),
        migrations.RunSQL(FROM_THE_AUDIT_TRAIL, migrations.RunSQL.noop),
    ]
