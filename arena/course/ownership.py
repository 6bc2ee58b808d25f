"""The one roster that a bots folder's submissions belong to."""

import json
import math
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from arena.config.course.hand_ins.file import read_imports
from arena.config.course.owner import Owner, owner_of, read_owner
from arena.config.course.people import People
from arena.config.file import read_tournament
from arena.config.marks import OWNER
from arena.config.places import files_with_a_roster
from arena.config.settings import Settings
from arena.course.opening import history_of
from arena.errors import ArenaError, InputError
from arena.files import shown, write_file
from arena.store.store import Store
from arena.text import fold


class _FolderOfAnotherClass(InputError):
    """The submissions in the bots folder belong to another roster."""


def owns_folder(settings: Settings) -> bool:
    """Whether the submissions in the bots folder are those of this tournament's people."""
    try:
        claim_folder(settings, write=False)
    except _FolderOfAnotherClass:
        return False
    return True


def claim_folder(settings: Settings, write: bool = True) -> None:
    """Note in the bots folder that its submissions are this roster's.

    Raises if they are another roster's, whose ids may well be other people's. A roster may be
    edited, and another file is the same roster if it has the same names for the ids.
    """
    folder, roster = settings.submissions_dir, settings.course.roster
    if not (roster and folder.is_dir()):
        return
    present = sorted(path.name for path in folder.iterdir())
    claim = _claim_of(settings, present)
    owner = read_owner(folder)
    if owner is None and (first_user := _first_user(settings)):
        owner = _claim_of(first_user, present)
    if owner and owner.roster != claim.roster and not set(present).isdisjoint(owner.submissions):
        if not _has_the_same_people(owner, claim):
            their_roster = shown(Path(os.path.normpath(folder / owner.roster)))
            raise _FolderOfAnotherClass(
                f"The submissions in {shown(folder)} belong to the roster {their_roster}, and "
                f"{shown(roster)} has other people. Give this tournament a folder of its own, with "
                f"`bots_dir:`. If they are the same people, delete {shown(folder / OWNER)}."
            )
        if (folder / owner.roster).exists():
            submissions = sorted({*owner.submissions, *claim.submissions})
            claim = msgspec.structs.replace(owner, submissions=submissions)
    if write and claim.submissions and claim != read_owner(folder):
        with suppress(ArenaError):  # Nobody hands in to a folder that cannot be written.
            write_file(folder / OWNER, json.dumps(msgspec.to_builtins(claim)), private=True)


def _has_the_same_people(one: Owner, other: Owner) -> bool:
    """Whether two rosters have ids in common, and give each of those ids the same name."""
    shared_ids = one.names.keys() & other.names.keys()
    return bool(shared_ids) and all(one.names[id_] == other.names[id_] for id_ in shared_ids)


def _claim_of(settings: Settings, present: list[str]) -> Owner:
    """Make the note by which this tournament's roster would claim the bots folder.

    `present` are the names of the files and folders in the bots folder.
    """
    folder = settings.submissions_dir
    # The list is read anew, since an import may have added to it.
    people = People.of(settings.course.people.roster, read_imports(folder))
    submissions = [name for name in present if people.is_entry(name)]
    return owner_of(settings.course.roster or Path(), people, folder, submissions)


def _first_user(settings: Settings) -> Settings | None:
    """Return the settings of the tournament that a bots folder with no note of a roster is for.

    That is the one with the most people who were imported, or else the one that was played first.
    Return None if all the files that use the folder have the same roster.
    """
    folder = settings.submissions_dir.resolve()
    users = [settings]
    for file in files_with_a_roster(folder):
        with suppress(ArenaError):
            users.append(read_tournament(file).settings)
    if len({(user.course.roster or Path()).resolve() for user in users}) == 1:
        return None
    imported = {(fold(each.id), fold(each.name)) for each in read_imports(folder).people}

    def strength_of_claim(user: Settings) -> tuple[int, float]:
        names = {(id_, fold(person.name)) for id_, person in user.course.people.by_id.items()}
        return len(names & imported), -_first_run_of(user)

    return max(users, key=strength_of_claim)


def _first_run_of(settings: Settings) -> float:
    """Return the number of a tournament's first run, or infinity if it has none."""
    with suppress(ArenaError), Store(settings.store_path) as store:
        return min((run.id for run in history_of(settings, store).runs), default=math.inf)
    return math.inf
