from importlib import import_module

from django.apps import AppConfig


class MonitoringConfig(AppConfig):
    name = "monitoring"

    def ready(self) -> None:
        # Makes the Celery app current in every process, so that any of them can wake a worker.
        import_module("workers.app")
