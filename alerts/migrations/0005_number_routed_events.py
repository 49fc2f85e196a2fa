from django.db import migrations

# Routing now numbers events, which must not overtake older ones that it left without a position.
NUMBER = """
    UPDATE alerts_event SET position = id + (SELECT COALESCE(max(position), 0) FROM alerts_event)
    WHERE position IS NULL
"""


class Migration(migrations.Migration):
    dependencies = [("alerts", "0004_one_index_for_the_feed")]

    operations = [migrations.RunSQL(NUMBER, migrations.RunSQL.noop)]
