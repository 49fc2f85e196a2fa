"""Read-only record pages. Imports, runs and the map make the changes."""

from parcels.admin import claims, jobs, register

__all__ = ["claims", "jobs", "register"]
