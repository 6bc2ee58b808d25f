"""Sorting a download from Canvas or Moodle, or a plain folder, into one upload for each sender."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from arena.catalog.people import People
from arena.contest.files import File, escapes

_CANVAS = re.compile(
    r"(?:anon_(?:LATE_)?(?P<anon>[^\W_]+)|(?P<name>[^_]*)(?:_LATE)?_(?P<user>\d+))(?:_LATE)?_(?P<number>\d+)_(?P<file>.+)"
)
_MOODLE = re.compile(
    r"(?P<name>.+?)_(?P<user>\d+)_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?"
)
_BLIND = ("participant", "deltager")


@dataclass
class Upload:
    system: Literal["canvas", "moodle", "plain"]
    name: str
    """As the download has it. Empty if marking is anonymous."""
    user: str
    """The system's id or number for the sender."""
    shown: str
    """The first of its files or folders in the download."""
    files: list[File] = field(default_factory=list)
    """Under their own names. From Canvas, the latest come last."""


def uploads_in(files: Sequence[File], people: People, is_zip: bool) -> list[Upload]:
    """An archive's one top folder is the download itself, unless it is plainly someone's own."""
    while _is_wrapped(files, people, is_zip):
        files, is_zip = [replace(file, parts=file.parts[1:]) for file in files], False
    uploads: dict[tuple[str, str, str], Upload] = {}
    for file in sorted(files, key=_upload_order):
        upload, parts = _sender_of(file.parts)
        key = upload.system, upload.name, upload.user
        uploads.setdefault(key, upload).files.append(replace(file, parts=parts))
    return sorted(uploads.values(), key=lambda upload: upload.shown)


def _sender_of(parts: tuple[str, ...]) -> tuple[Upload, tuple[str, ...]]:
    """An upload with no files yet, and the file's path within it."""
    top, rest = parts[0], parts[1:]
    moodle, canvas = _MOODLE.fullmatch(top), _CANVAS.fullmatch(top)
    if moodle:
        name = "" if moodle["name"].lower() in _BLIND else moodle["name"].strip()
        own = (moodle["file"], *rest) if moodle["file"] else rest or (top,)
        return Upload("moodle", name, moodle["user"], top), own
    if canvas:
        user = canvas["user"] or f"anon_{canvas['anon']}"
        return Upload("canvas", canvas["name"] or "", user, top), (canvas["file"], *rest)
    stem = top if rest or "." not in top else top.rpartition(".")[0]
    return Upload("plain", stem, "", top), rest or (top,)


def _upload_order(file: File) -> int:
    canvas = _CANVAS.fullmatch(file.parts[0])
    return int(canvas["number"][:30]) if canvas else 0


def _is_wrapped(files: Sequence[File], people: People, is_zip: bool) -> bool:
    tops = {file.parts[0] for file in files}
    if len(tops) != 1 or any(
        len(file.parts) == 1 or escapes(replace(file, parts=file.parts[:1])) for file in files
    ):
        return False

    def is_someones(parts: tuple[str, ...]) -> bool:
        upload = _sender_of(parts)[0]
        names = (name.casefold() for each in people.by_id.values() for name in (each.id, each.name))
        return upload.system != "plain" or upload.name.casefold() in names

    inner = {file.parts[1:3] for file in files}
    return not is_someones(files[0].parts) and (is_zip or any(map(is_someones, inner)))
