"""The instants that date operators mean."""

import re
from datetime import datetime

from dateutil.relativedelta import relativedelta

from newsdigest.search.query import Term

UNITS = {"h": relativedelta(hours=1), "d": relativedelta(days=1), "w": relativedelta(weeks=1)} | {
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}


def boundary(term: Term, now: datetime) -> tuple[str, int]:
    """A date operator as "after" or "before" and epoch seconds. Days begin at midnight in the zone of `now`.

    Raises `ValueError` with a clause that says how to write the value.
    """
    side = "after" if term.field in ("after", "newer", "newer_than") else "before"
    relative = term.field.endswith("_than")
    try:
        instant = _ago(term.value, now) if relative else _date(term.value, now)
        return side, max(int(instant.timestamp()), 0)
    except (ValueError, OverflowError, OSError):
        spellings = "12h, 7d, 2w, 3m or 1y" if relative else "2026-03-31, 2026/03/31 or 03/31/2026 (month first)"
        raise ValueError(f"it should be written like {spellings}") from None


def _ago(value: str, now: datetime) -> datetime:
    if not (found := re.fullmatch(r"(\d{1,6})([hdwmy])", value.lower())):
        raise ValueError(value)
    return now - UNITS[found[2]] * int(found[1])


def _date(value: str, now: datetime) -> datetime:
    if re.fullmatch(r"\d{9,11}", value):
        return datetime.fromtimestamp(int(value), now.tzinfo)
    if found := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", value):
        year, month, day = found.groups("1")
    elif found := re.fullmatch(r"(\d\d?)[-/](\d\d?)[-/](\d{4})", value):
        month, day, year = found.groups()
    else:
        instant = datetime.fromisoformat(value.upper())
        return instant if instant.tzinfo else instant.replace(tzinfo=now.tzinfo)
    return datetime(int(year), int(month), int(day), tzinfo=now.tzinfo)
