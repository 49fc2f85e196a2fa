from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("parcels", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="claim",
            name="disclosed_version",
            field=models.PositiveIntegerField(
                editable=False, help_text="The last version that a notice was about.", null=True
            ),
        ),
    ]
