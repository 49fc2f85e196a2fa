"""`python -m workers.courier` sends alerts until it is stopped."""

import os
import signal
import threading

import django

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "monitoring.settings")
    django.setup()

    from alerts.courier import Courier
    from workers import heartbeats

    stopping = threading.Event()
    for stop_signal in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop_signal, lambda *_: stopping.set())
    heartbeats.beat_in_background(heartbeats.COURIER)
    Courier().run(stopping)
