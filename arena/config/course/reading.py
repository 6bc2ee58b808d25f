"""Reading a tournament file's keys for people, seasons and grades."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.course.deadline import read_deadline
from arena.config.course.hand_ins.changing import undo_killed_change
from arena.config.course.hand_ins.file import read_imports
from arena.config.course.owner import refuse_moved_names
from arena.config.course.people import People
from arena.config.course.roster import read_roster
from arena.config.course.settings import CourseSettings
from arena.config.keys import Written, keys_in, sources_in
from arena.config.marks import IMPORTS
from arena.config.parsing import Value, read_yaml
from arena.config.places import file_in, path_in
from arena.files import shown

_NAMING_KEYS = ("disqualified", "exclude", "challengers")


class _File(NamedTuple):
    path: Path | None
    written: Written


def read_course(path: Path | None, written: Written, bots_dir: Path | None) -> dict[str, Any]:
    """Return the course's part of the settings, and those of the others that a course decides.

    A final has the roster, the aliases, `stand_in` and the closed book of the files that its field
    comes from.
    """
    readers: dict[str, Callable[[Value], Any]] = {
        "grading": _grading,
        "aliases": _aliases,
        "disqualified": lambda value: tuple(name.name() for name in value.items()),
        "deadline": _deadline,
        "formerly": lambda value: _former_file(value, path),
        "best_editions": lambda value: value.whole(1, 1000),
        "stand_in": Value.truth,
    }
    course = {key: read(written[key]) for key, read in readers.items() if key in written}
    files = _file_and_its_sources(path, written)
    roster = _first_roster(files)
    decided: dict[str, Any] = {"expects_handed_in": bool(roster)}
    for source in files[1:]:
        if "aliases" in source.written:
            course["aliases"] = _aliases(source.written["aliases"]) | course.get("aliases", {})
        if "stand_in" in source.written:
            course.setdefault("stand_in", source.written["stand_in"].truth())
        if "closed_book" in source.written and "closed_book" not in written:
            decided.setdefault("closed_book", source.written["closed_book"].truth())
    people = _people(roster, bots_dir)
    if roster and bots_dir:
        refuse_moved_names(roster, people, bots_dir)
    _refuse_names_of_several(people, written)
    decided["course"] = CourseSettings(
        **course,
        roster=roster,
        people=people,
        has_hand_ins=bots_dir is not None and (bots_dir / IMPORTS).exists(),
        final_of=tuple(sources_in(path, written)),
    )
    return decided


def _file_and_its_sources(path: Path | None, written: Written) -> list[_File]:
    """Follow `{top: 8, of: FILE}` from file to file, until one has a roster of its own."""
    files = [_File(path, written)]
    seen = set[Path]()
    for file in files:  # The list grows as it is read.
        if "roster" in file.written:
            continue
        for source in sources_in(file.path, file.written):
            if os.path.isfile(source) and source.resolve() not in seen:  # noqa: PTH113
                seen.add(source.resolve())
                files.append(_File(source, keys_in(read_yaml(source, str(shown(source))))))
    return files


def _first_roster(files: list[_File]) -> Path | None:
    """Return the path of the roster in the first of these tournament files that names one."""
    for file in files:
        if "roster" in file.written:
            return file_in(file.written["roster"], file.path)
    return None


def _people(roster: Path | None, bots_dir: Path | None) -> People:
    """Read the roster and the list of hand-ins, after undoing any change that was killed."""
    undo_killed_change(bots_dir)
    listed = read_roster(roster, str(shown(roster))) if roster else None
    return People.of(listed, read_imports(bots_dir))


def _refuse_names_of_several(people: People, written: Written) -> None:
    """Raise if a name under `disqualified`, `exclude` or `challengers` can mean several people."""
    for key in _NAMING_KEYS:
        if key not in written:
            continue
        for name in written[key].items():
            with name.blamed():
                # This raises if several people have the name.
                people.named(name.text(), lasting=True)


def _aliases(value: Value) -> dict[str, str]:
    return {old.name(): new.name() for old, new in value.pairs()}


def _former_file(written: Value, path: Path | None) -> Path:
    """Read `formerly`, the tournament file's earlier path. Raises if a file is still there."""
    former = path_in(written, path)
    if os.path.exists(former):  # noqa: PTH110
        raise written.mistake(
            f"{written.text()} is still there, and two files cannot share a season. "
            "`formerly` is for a file that has been moved or renamed."
        )
    return former


def _deadline(value: Value) -> datetime:
    text = value.text().strip()
    with value.blamed():
        return read_deadline(text)


def _grading(value: Value) -> dict[str, float]:
    """Read each named bot's points, and put the lowest first."""
    if not value.is_mapping or not value.pairs():
        raise value.mistake("Give bots with their points, as in {Grandma: 40, MaxScore: 100}.")
    points_of: dict[str, float] = {}
    for bot, points in value.pairs():
        if not 0 <= points.decimal() <= 10**6:
            raise points.mistake("Points are from 0 to 1,000,000.")
        if points.decimal() in points_of.values():
            raise points.mistake("Two bots cannot be worth the same points.")
        points_of[bot.name()] = points.decimal()
    return dict(sorted(points_of.items(), key=lambda pair: pair[1]))
