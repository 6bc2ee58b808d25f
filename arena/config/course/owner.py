"""The bots folder's note of the roster that its submissions belong to."""

import json
from collections import defaultdict
from pathlib import Path

import msgspec

from arena.config.course.people import People
from arena.config.marks import OWNER
from arena.errors import InputError
from arena.files import relative, shown
from arena.text import fingerprint, fold, listed


class Owner(msgspec.Struct):
    roster: str
    """This is the roster's path from the bots folder."""
    names: dict[str, str]
    """This has a hash of each person's name, by folded id."""
    submissions: list[str]


def owner_of(roster: Path, people: People, bots_dir: Path, submissions: list[str]) -> Owner:
    """Make the note that a roster would leave in a bots folder."""
    names = {id_: fingerprint(fold(person.name)) for id_, person in people.by_id.items()}
    return Owner(relative(roster.resolve(), bots_dir.resolve()), names, submissions)


def read_owner(bots_dir: Path) -> Owner | None:
    """Read a bots folder's note of the roster that it belongs to, or return None without one."""
    file = bots_dir / OWNER
    if not file.exists():
        return None
    try:
        return msgspec.convert(json.loads(file.read_bytes()), Owner)
    except (ValueError, msgspec.ValidationError):
        raise InputError(f"{shown(file)} is damaged. Delete it.") from None


def refuse_moved_names(roster: Path, people: People, bots_dir: Path) -> None:
    """Raise if a name on the roster has moved to another id, and its old id has another name.

    The roster is compared with the note that it last left in the bots folder.
    """
    before, now = read_owner(bots_dir), owner_of(roster, people, bots_dir, [])
    if before is None or before.roster != now.roster:
        return
    ids_left_by = defaultdict[str, list[str]](list)
    for id_, name in before.names.items():
        if id_ in now.names and now.names[id_] != name:
            ids_left_by[name].append(id_)
    moves = []
    for id_, name in now.names.items():
        if name in ids_left_by and before.names.get(id_) != name:
            person, old_id = people.by_id[id_], people.by_id[ids_left_by[name][0]].id
            moves.append(f"{person.name} from {old_id} to {person.id}")
    if moves:
        raise InputError(
            f"In {shown(roster)}, names have moved to other ids: {listed(moves)}. Code, links and "
            "results are kept by id, so they would go to the wrong people. Give everyone their old "
            "id back. A platform's new numbers can go in a column `canvas_id` or `moodle_id`. If "
            f"it was the old roster that had the names wrong, delete {shown(bots_dir / OWNER)}. "
            "Each id then keeps its code and results, under its new name."
        )
