"""This module upgrades version 1 of `.imported.json`, which kept only flags about each person.

That version cannot say whether one person handed in before another. So all that has been replaced
gets one step, and everyone's present code a later one. An old download then sets nobody back.
"""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from textwrap import wrap

import msgspec

from arena.config.course.hand_ins.code import code_at
from arena.config.course.hand_ins.records import (
    REPLACED,
    Download,
    HandIn,
    Imported,
    Imports,
    Route,
    State,
)
from arena.text import file_name, fold, from_file_name

_EARLIER, _PRESENT, _AFTER_THE_LATEST_DOWNLOAD = range(3)
_HASH_LENGTH = 32


class _Flags(msgspec.Struct):
    id: str
    name: str
    folder: str = ""
    refused: str = ""
    """This says why the latest imported upload was not taken."""
    is_held: bool = False
    uploaded: bool = False
    """Whether the folder's code came through the site."""
    late: bool = False
    plays: str = ""
    senders: list[str] = []
    main: str = ""
    skipped: list[str] = []
    moodle: str = ""
    downloads: list[str] = []
    """This has the id of each download that this person was in, the oldest first."""
    upload: str = ""
    """These are the hashes of the last imported uploads that were taken, one after the other."""
    changed: str = ""
    """This is when an import or an upload last changed the folder's code."""


def upgraded(stored: object, bots_dir: Path) -> Imports:
    """Make hand-ins of a list of version 1. Raises `msgspec.ValidationError` if it is damaged."""
    everyone = msgspec.convert(stored, list[_Flags])
    latest, latest_time = _latest_download(everyone)
    replaced = _replaced_by_place(bots_dir)
    people = []
    for flags in everyone:
        hand_ins = _earlier(flags, replaced) + _present(flags, bots_dir, latest_time)
        if hand_ins and not _has_code(flags, bots_dir):
            hand_ins.append(HandIn(state=State.REMOVED, step=_PRESENT))
        if flags.refused:
            hand_ins.append(_refusal(flags))
        people.append(
            Imported(flags.id, flags.name, flags.folder, flags.senders, flags.moodle, hand_ins)
        )
    downloads = [Download(latest, _PRESENT)] if latest else []
    return Imports(people=people, downloads=downloads)


def _latest_download(everyone: list[_Flags]) -> tuple[str, str]:
    """Find the download that no other has followed, and the last time that it changed any code."""
    followed = {download for flags in everyone for download in flags.downloads[:-1]}
    times: dict[str, str] = {}
    for flags in everyone:
        if flags.downloads and flags.downloads[-1] not in followed:
            time = "" if flags.uploaded else flags.changed
            times[flags.downloads[-1]] = max(time, times.get(flags.downloads[-1], ""))
    return max(times.items(), key=lambda pair: pair[1], default=("", ""))


def _replaced_by_place(bots_dir: Path) -> dict[str, list[Path]]:
    """List what lies in `.replaced`, by its folded name without `.py`, the oldest first."""
    by_name = defaultdict[str, list[Path]](list)
    for path in sorted((bots_dir / REPLACED).glob("*/*")):
        by_name[fold(from_file_name(path.name)).removesuffix(".py")].append(path)
    return by_name


def _earlier(flags: _Flags, replaced: dict[str, list[Path]]) -> list[HandIn]:
    """Make a person's hand-ins of their earlier downloads, and of their code in `.replaced`."""
    downloads = flags.downloads[:-1]
    hand_ins = [
        HandIn(state=State.TAKEN, step=_EARLIER, route=Route.DOWNLOAD, download=download)
        for download in downloads
    ]
    arrived = ""
    for path in replaced.get(fold(flags.folder or flags.id), ()):
        hand_ins.append(HandIn(state=State.TAKEN, step=_EARLIER, time=arrived, code=code_at(path)))
        arrived = _time_of(path.parent)  # The next one arrived when this one was replaced.
    return hand_ins


def _present(flags: _Flags, bots_dir: Path, latest_time: str) -> list[HandIn]:
    """Make a hand-in of a person's last import, and one of an upload to the site after it.

    `latest_time` is when the latest download last changed anyone's code.
    """
    if not _has_code(flags, bots_dir):
        return []
    imported = HandIn(
        state=State.TAKEN,
        step=_PRESENT,
        route=Route.DOWNLOAD if flags.upload else Route.UNKNOWN,
        download=flags.downloads[-1] if flags.downloads and not flags.refused else "",
        uploads=tuple(wrap(flags.upload, _HASH_LENGTH)),
        main=flags.main,
        skipped=tuple(flags.skipped),
        late=flags.late,
    )
    code = code_at(bots_dir / file_name(flags.folder))
    if not flags.uploaded:
        return [msgspec.structs.replace(imported, time=flags.changed, code=code, plays=flags.plays)]
    uploaded = HandIn(
        state=State.TAKEN,
        step=_AFTER_THE_LATEST_DOWNLOAD if flags.changed > latest_time else _PRESENT,
        time=flags.changed,
        route=Route.SITE,
        code=code,
        plays=flags.plays,
    )
    return [imported, uploaded] if imported.uploads else [uploaded]


def _refusal(flags: _Flags) -> HandIn:
    """Make the hand-in for a person's latest upload, which version 1 says was held or refused."""
    return HandIn(
        state=State.HELD if flags.is_held else State.REFUSED,
        step=_PRESENT,
        route=Route.DOWNLOAD,
        download=flags.downloads[-1] if flags.downloads else "",
        why=flags.refused,
    )


def _has_code(flags: _Flags, bots_dir: Path) -> bool:
    return bool(flags.folder) and (bots_dir / file_name(flags.folder)).exists()


def _time_of(folder: Path) -> str:
    """Read the time that a subfolder of `.replaced` is named after."""
    with suppress(ValueError):
        time = datetime.strptime(folder.name[:15], "%Y%m%d-%H%M%S")
        return time.replace(tzinfo=UTC).isoformat()
    return ""
