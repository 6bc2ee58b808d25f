"""The `deadline` of a tournament file, or of a row of its roster."""

import re
from datetime import datetime, timedelta

from arena.errors import InputError

_MOMENT = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    r"(?:[T\s,]+(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:\.\d+)?)?\s*(?:UTC|GMT|Z|(?=[+-])|$)"
    r"(?:([+-])(\d\d?):?(\d\d)?)?)?",
    re.IGNORECASE,
)


def read_deadline(text: str) -> datetime:
    """Local time unless it has an offset. A date alone lasts to the end of that day."""
    parts = _MOMENT.fullmatch(text)
    try:
        if not parts:
            raise ValueError
        year, month, day, hour, minute, second = (int(each or 0) for each in parts.groups()[:6])
        is_end_of_day = parts[4] is None or (hour, minute, second) == (24, 0, 0)
        moment = datetime(year, month, day, 0 if is_end_of_day else hour, minute, second)
        moment += timedelta(days=is_end_of_day)
        if not (parts[7] or text[-1].isalpha()):
            return moment.astimezone()
        offset = f"{parts[7] or '+'}{parts[8] or 0:0>2}:{parts[9] or '00'}"
        return datetime.fromisoformat(moment.isoformat() + offset)
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"Write the deadline as 2027-03-01 23:59, with the year first and perhaps an offset "
            f"such as +01:00, and not as '{text[:40]}'."
        ) from None
