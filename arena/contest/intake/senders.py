"""This module reads a file's or a folder's name in each way that Canvas or Moodle may mean it."""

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
"""This matches a file's suffix, with the number that a browser adds to a second download."""
_MAX_LENGTH = 1000


class Reading(NamedTuple):
    """This is one way to split a name in a download into its sender and its file."""

    platform: Literal["canvas", "moodle", "plain"]
    name: str
    """The sender's name is empty under Canvas's anonymous grading."""
    number: str = ""
    """This is Canvas's number for the user, or Moodle's for a participant in one assignment."""
    file: str = ""
    """This is the name that its sender gave it. It is empty for a folder that is the sender's."""
    canvas_number: int = 0
    late: bool = False

    @property
    def sender(self) -> str:
        """Return the key by which the sender is known. It is stored, so its form must stay."""
        return f"{self.platform}/{fold(self.name)}/{self.number}"

    @property
    def is_canvas_group(self) -> bool:
        """Whether the sender is a group. Canvas takes the underscores out of a person's name."""
        return self.platform == "canvas" and "_" in self.name


def readings_of(top: str, is_folder: bool) -> list[Reading]:
    """List the ways to split a name at the top of a download into a sender and a file.

    There is at least one, and shorter senders come first.
    """
    if len(top) <= _MAX_LENGTH:
        if match := _MOODLE.fullmatch(top):
            file = match["file"] or ""
            if not file and not is_folder:
                file = top
            return [Reading("moodle", match["name"].strip(), match["user"] or "", file)]
        if match := _ANONYMOUS.fullmatch(top):
            return [_canvas_reading("", f"anon_{match['user']}", match)]
        if readings := _canvas_readings(top):
            return readings
    if is_folder:
        return [Reading("plain", re.sub(r" ?\(\d+\)$", "", top[:_MAX_LENGTH]))]
    return [Reading("plain", _ENDING.sub("", top[:_MAX_LENGTH]), file=top)]


def _canvas_readings(top: str) -> list[Reading]:
    """List the ways to read a name as Canvas's, trying each underscore as the sender's end."""
    readings = []
    for at, character in enumerate(top):
        if character == "_":
            name = top[:at]
            match = _CANVAS.fullmatch(top, at)
            if match and "_LATE" not in name:
                readings.append(_canvas_reading(name, match["user"], match))
    return readings


def _canvas_reading(name: str, user: str, match: re.Match[str]) -> Reading:
    """Make a reading of a name from Canvas, given its sender and the `match` of the rest."""
    groups = match.groupdict()
    late = any(groups.get(place) for place in ("late", "between", "after"))
    file = match["file"] or match["entry"]
    return Reading("canvas", name, user, file, int(match["count"] or 0), late)
