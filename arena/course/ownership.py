"""The one roster that a bots folder's submissions belong to."""

import json
import math
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import msgspec

from arena.config.course.hand_ins.file import read_imports
from arena.config.course.people import People
from arena.config.file import read_tournament
from arena.config.marks import OWNER
from arena.config.places import files_with_a_roster
from arena.config.settings import Settings
from arena.course.opening import history_of
from arena.errors import ArenaError, InputError
from arena.files import relative, shown, write_file
from arena.store.store import Store
from arena.text import fingerprint, fold, listed


class _Owner(msgspec.Struct):
    roster: str
    """Its path from the folder."""
    names: dict[str, str]
    """A hash of each person's, by folded id."""
    submissions: list[str]


class _AnotherRosters(InputError):
    """The submissions in the bots folder are another class's."""


def owns_folder(settings: Settings) -> bool:
    """Whether the submissions in the bots folder are those of this tournament's people."""
    try:
        claim_folder(settings, write=False)
    except _AnotherRosters:
        return False
    return True


def refuse_moved_names(settings: Settings) -> None:
    """Raise if a name has moved to another id, while its old id has another name.

    Code, links and results are kept by id, so they would all go to the wrong people.
    """
    file = settings.submissions_dir / OWNER
    owner = _read(file) if settings.course.roster else None
    if not (settings.course.roster and owner and owner.roster == _path_of_roster(settings)):
        return
    people, names = settings.course.people.by_id, _hashed_names(settings.course.people)
    vacated = defaultdict[str, list[str]](list)
    for id_, name_then in owner.names.items():
        if id_ in names and names[id_] != name_then:
            vacated[name_then].append(id_)
    moves = [
        f"{people[id_].name} from {people[vacated[name][0]].id} to {people[id_].id}"
        for id_, name in names.items()
        if name in vacated and owner.names.get(id_) != name
    ]
    if moves:
        raise InputError(
            f"In {shown(settings.course.roster)}, names have moved to other ids: {listed(moves)}. "
            "Code, links and results are kept by id, so they would go to the wrong people. Give "
            "everyone their old id back. A platform's new numbers can go in a column `canvas_id` "
            "or `moodle_id`. If it was the old roster that had the names wrong, delete "
            f"{shown(file)}. Each id then keeps its code and results, under its new name."
        )


def claim_folder(settings: Settings, write: bool = True) -> None:
    """Raise if the submissions are another roster's, whose ids may well be other people's.

    A roster may be edited. Another file is the same roster if it has the same names for the ids.
    """
    folder = settings.submissions_dir
    if not (settings.course.roster and folder.is_dir()):
        return
    refuse_moved_names(settings)
    present = sorted(path.name for path in folder.iterdir())
    ours, owner = _as_owner(settings, present), _read(folder / OWNER)
    if not owner and (earlier := _earlier_user(settings)):
        owner = _as_owner(earlier, present)
    if owner and owner.roster != ours.roster and not set(present).isdisjoint(owner.submissions):
        shared = owner.names.keys() & ours.names.keys()
        if not shared or any(owner.names[id_] != ours.names[id_] for id_ in shared):
            theirs = shown(Path(os.path.normpath(folder / owner.roster)))
            raise _AnotherRosters(
                f"The submissions in {shown(folder)} belong to the roster {theirs}, and "
                f"{shown(settings.course.roster)} has other people. Give this tournament a folder "
                "of its own, with `bots_dir:`. If they are the same people, delete "
                f"{shown(folder / OWNER)}."
            )
        if (folder / owner.roster).exists():
            ours = msgspec.structs.replace(
                owner, submissions=sorted({*owner.submissions, *ours.submissions})
            )
    if write and ours.submissions and ours != _read(folder / OWNER):
        with suppress(ArenaError):  # Nobody hands in to a folder that cannot be written.
            write_file(folder / OWNER, json.dumps(msgspec.to_builtins(ours)), private=True)


def _as_owner(settings: Settings, present: list[str]) -> _Owner:
    folder = settings.submissions_dir
    people = People.of(
        settings.course.people.roster, read_imports(folder)
    )  # There may be new ones.
    submissions = [name for name in present if people.is_entry(name)]
    return _Owner(_path_of_roster(settings), _hashed_names(people), submissions)


def _path_of_roster(settings: Settings) -> str:
    return relative(
        (settings.course.roster or Path()).resolve(), settings.submissions_dir.resolve()
    )


def _hashed_names(people: People) -> dict[str, str]:
    return {id_: fingerprint(fold(person.name)) for id_, person in people.by_id.items()}


def _earlier_user(settings: Settings) -> Settings | None:
    """If the folder names no roster: the file whose people were imported, or played first."""
    folder, users = settings.submissions_dir.resolve(), [settings]
    for file in files_with_a_roster(folder):
        with suppress(ArenaError):
            users.append(read_tournament(file).settings)
    if len({each.course.roster and each.course.roster.resolve() for each in users}) == 1:
        return None
    imported = {(fold(each.id), fold(each.name)) for each in read_imports(folder).people}

    def claim(user: Settings) -> tuple[int, float]:
        names = {(id_, fold(person.name)) for id_, person in user.course.people.by_id.items()}
        first = math.inf
        with suppress(ArenaError), Store(user.store_path) as store:
            first = min((run.id for run in history_of(user, store).runs), default=first)
        return len(names & imported), -first

    return max(users, key=claim)


def _read(file: Path) -> _Owner | None:
    if not file.exists():
        return None
    try:
        return msgspec.convert(json.loads(file.read_bytes()), _Owner)
    except (ValueError, msgspec.ValidationError):
        raise InputError(f"{shown(file)} is damaged. Delete it.") from None
