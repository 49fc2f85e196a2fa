"""Rust is rated by the local day."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

# By then most stations have reported the day just ended.
ROUND_AFTER_MIDNIGHT = timedelta(minutes=15)


def local_day(moment: datetime, zone: str) -> date:
    return moment.astimezone(ZoneInfo(zone)).date()


def midnight(day: date, zone: str) -> datetime:
    return datetime.combine(day, time(), ZoneInfo(zone))


def zone_at(longitude: float) -> str:
    """The sun's, where no station names one. These names count west as positive."""
    return f"Etc/GMT{-round(longitude / 15):+d}"


def next_round(now: datetime, zone: str) -> datetime:
    tomorrow = local_day(now - ROUND_AFTER_MIDNIGHT, zone) + timedelta(days=1)
    return midnight(tomorrow, zone) + ROUND_AFTER_MIDNIGHT


def missed_its_round(measured_at: datetime, now: datetime, zone: str) -> bool:
    return measured_at <= midnight(local_day(now - ROUND_AFTER_MIDNIGHT, zone), zone)
