"""This module reads the `deadline` of a tournament file, or of a row of its roster."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from arena.errors import InputError

_MOMENT = re.compile(
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"
    r"(?:[T\s,]+(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:\.\d+)?)?"
    r"\s*(?:UTC|GMT|Z|(?=[+-])|$)"
    r"(?:(?P<sign>[+-])(?P<offset_hours>\d\d?):?(?P<offset_minutes>\d\d)?)?)?",
    re.IGNORECASE,
)


def read_deadline(text: str) -> datetime:
    """Read a deadline, which is in local time unless it says UTC or has an offset.

    A date alone lasts to the end of that day.
    """
    parts = _MOMENT.fullmatch(text)
    if parts:
        with suppress(ValueError, OverflowError, OSError):
            return _with_time_zone(_clock_time(parts), parts)
    raise InputError(
        f"Write the deadline as 2027-03-01 23:59, with the year first and perhaps an offset "
        f"such as +01:00, and not as '{text[:40]}'."
    )


def _clock_time(parts: re.Match[str]) -> datetime:
    """Return the date and time that were written, without a time zone."""
    year, month, day = map(int, parts.group("year", "month", "day"))
    hour, minute, second = (int(part or 0) for part in parts.group("hour", "minute", "second"))
    is_end_of_day = parts["hour"] is None or (hour, minute, second) == (24, 0, 0)
    if is_end_of_day:
        return datetime(year, month, day) + timedelta(days=1)
    return datetime(year, month, day, hour, minute, second)


def _with_time_zone(moment: datetime, parts: re.Match[str]) -> datetime:
    """Give a moment the offset or the UTC that was written, or else the local time zone."""
    if parts["sign"]:
        hours = parts["offset_hours"].zfill(2)
        minutes = parts["offset_minutes"] or "00"
        return datetime.fromisoformat(f"{moment.isoformat()}{parts['sign']}{hours}:{minutes}")
    ends_in_utc = parts.string[-1].isalpha()
    if ends_in_utc:
        return moment.replace(tzinfo=UTC)
    return moment.astimezone()
