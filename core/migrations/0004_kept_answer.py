from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0003_pending")]

    operations = [
        migrations.CreateModel(
            name="KeptAnswer",
            fields=[
                ("key_digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("fingerprint", models.CharField(max_length=64)),
                ("status", models.PositiveSmallIntegerField()),
                ("sealed", models.BinaryField()),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
    ]
