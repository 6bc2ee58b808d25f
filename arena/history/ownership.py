"""The one roster that a bots folder's submissions belong to."""

import json
import math
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from arena.config.file import read_tournament
from arena.config.people import OWNER, People, read_imports
from arena.config.places import files_with_a_roster
from arena.config.settings import Settings
from arena.errors import ArenaError, InputError
from arena.files import relative, shown, write_file
from arena.history.opening import history_of
from arena.store.store import Store
from arena.text import fingerprint, fold


class _Owner(msgspec.Struct):
    roster: str
    """Its path from the folder."""
    names: dict[str, str]
    """A hash of each person's, by folded id."""
    submissions: list[str]


def claim_folder(settings: Settings, write: bool = True) -> None:
    """Raise if the submissions are another roster's, whose ids may well be other people's.

    A roster may be edited. Another file is the same roster if it has the same names for the ids.
    """
    folder = settings.submissions_dir
    if not (settings.roster and folder.is_dir()):
        return
    present = sorted(path.name for path in folder.iterdir())
    ours, owner = _as_owner(settings, present), _read(folder / OWNER)
    if not owner and (earlier := _earlier_user(settings)):
        owner = _as_owner(earlier, present)
    if owner and owner.roster != ours.roster and not set(present).isdisjoint(owner.submissions):
        shared = owner.names.keys() & ours.names.keys()
        if not shared or any(owner.names[id_] != ours.names[id_] for id_ in shared):
            theirs = shown(Path(os.path.normpath(folder / owner.roster)))
            raise InputError(
                f"The submissions in {shown(folder)} belong to the roster {theirs}, and "
                f"{shown(settings.roster)} has other people. Give this tournament a folder of its "
                f"own, with `bots_dir:`. If they are the same people, delete "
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
    people = People.of(settings.people.roster, read_imports(folder))  # There may be new ones.
    return _Owner(
        relative((settings.roster or Path()).resolve(), folder.resolve()),
        {id_: fingerprint(fold(person.name)) for id_, person in people.by_id.items()},
        [name for name in present if people.is_entry(name)],
    )


def _earlier_user(settings: Settings) -> Settings | None:
    """If the folder names no roster: the file whose people were imported, or played first."""
    folder, users = settings.submissions_dir.resolve(), [settings]
    for file in files_with_a_roster(folder):
        with suppress(ArenaError):
            users.append(read_tournament(file).settings)
    if len({each.roster and each.roster.resolve() for each in users}) == 1:
        return None
    imported = {(id_, fold(each.name)) for id_, each in read_imports(folder).items()}

    def claim(user: Settings) -> tuple[int, float]:
        names = {(id_, fold(person.name)) for id_, person in user.people.by_id.items()}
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
