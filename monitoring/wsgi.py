"""The WSGI application. It reads its settings from the environment."""

import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

# A page of rows makes thousands of objects, nearly all freed without the collector's help.
COLLECT_AFTER_OBJECTS = 20_000

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "monitoring.settings")
application = get_wsgi_application()

# Load every view before the server forks, and keep the collector from walking it all again.
reverse("schema")
gc.freeze()
gc.set_threshold(COLLECT_AFTER_OBJECTS)
