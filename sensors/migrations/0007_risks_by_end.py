from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("sensors", "0006_rust")]

    operations = [
        migrations.AddIndex(
            model_name="risk",
            index=models.Index(fields=["organisation", "until"], name="risks_by_end"),
        )
    ]
