"""Every way in which Canvas or Moodle could have written the name of a file or a folder."""

import re
from typing import Literal, NamedTuple

from arena.contest.intake.archives import SUFFIXES
from arena.text import fold

_CANVAS_END = r"_(?:(?P<count>\d{1,20})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_CANVAS = re.compile(rf"(?P<late>_LATE|_late)?_(?P<user>\d{{1,20}}){_CANVAS_END}", re.S)
_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?anon_(?P<between>LATE_)?(?P<user>[^\W_]+)(?P<after>_LATE)?{_CANVAS_END}",
    re.S,
)
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<user>\d+))?_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?", re.S
)
_ENDING = re.compile(rf"(?i)(?: ?\(\d+\))?(?:{'|'.join(map(re.escape, SUFFIXES))}|\.[^.]*)$")
"""With what a browser adds to the name of a second download."""
_MAX_LENGTH = 1000


class Reading(NamedTuple):
    platform: Literal["canvas", "moodle", "plain"]
    name: str
    """Empty under Canvas's anonymous grading."""
    number: str = ""
    """Canvas's for the user, or Moodle's for a participant in one assignment."""
    file: str = ""
    """The name that its sender gave it. Empty for a folder that is the sender's."""
    canvas_number: int = 0
    late: bool = False

    @property
    def sender(self) -> str:
        """It is stored, so its form stays as it is."""
        return f"{self.platform}/{fold(self.name)}/{self.number}"

    @property
    def is_canvas_group(self) -> bool:
        """Canvas takes the underscores out of a person's name."""
        return self.platform == "canvas" and "_" in self.name


def readings_of(top: str, is_folder: bool) -> list[Reading]:
    """At least one. Of several, those with the shorter names come first."""
    if len(top) <= _MAX_LENGTH:
        if found := _MOODLE.fullmatch(top):
            file = found["file"] or ("" if is_folder else top)
            return [Reading("moodle", found["name"].strip(), found["user"] or "", file)]
        if found := _ANONYMOUS.fullmatch(top):
            return [_canvas("", f"anon_{found['user']}", found)]
        splits = ((top[:at], _CANVAS.fullmatch(top, at)) for at, c in enumerate(top) if c == "_")
        readings = [_canvas(n, f["user"], f) for n, f in splits if f and "_LATE" not in n]
        if readings:
            return readings
    if is_folder:
        return [Reading("plain", re.sub(r" ?\(\d+\)$", "", top[:_MAX_LENGTH]))]
    return [Reading("plain", _ENDING.sub("", top[:_MAX_LENGTH]), file=top)]


def _canvas(name: str, user: str, found: re.Match[str]) -> Reading:
    late = any(map(found.groupdict().get, ("late", "between", "after")))
    return Reading(
        "canvas", name, user, found["file"] or found["entry"], int(found["count"] or 0), late
    )
