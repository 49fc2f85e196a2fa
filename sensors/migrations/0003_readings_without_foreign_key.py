from django.db import migrations

# With a foreign key, adding a partition would lock every device. Devices are never deleted.
DROP = "ALTER TABLE sensors_reading DROP CONSTRAINT sensors_reading_device_id_fkey"
ADD = "ALTER TABLE sensors_reading ADD FOREIGN KEY (device_id) REFERENCES sensors_device"


class Migration(migrations.Migration):
    dependencies = [("sensors", "0002_readings")]

    operations = [migrations.RunSQL(DROP, ADD)]
