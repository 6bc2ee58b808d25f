"""This module makes the names under which Moodle takes feedback back."""

import re
from collections.abc import Sequence

from arena.config.course.people import People, Person
from arena.errors import InputError
from arena.news import note
from arena.text import listed_in_full, name_and_id

_NOT_IN_A_NAME = r"[_/\\\x00-\x1f]"


def moodle_folders(people: People, everyone: Sequence[Person]) -> dict[Person, str]:
    """Name each person's folder in the zip, and tell of those whose number is not known."""
    senders = {each: people.imported_of(each.id).moodle for each in everyone}
    if not any(senders.values()):  # The roster may be the assignment's grading worksheet.
        numbers = {each: re.search(r"\d+$", each.moodle_id) for each in everyone}
        senders = {each: f"{each.name}_{found[0]}" for each, found in numbers.items() if found}
    if not senders:
        raise InputError(
            "Moodle takes feedback under its numbers for one assignment, and Arena knows none. "
            "Import that assignment's download, or give --to a folder."
        )
    if unknown := [name_and_id(each.name, each.id) for each in everyone if not senders.get(each)]:
        note(f"Left out, as their numbers in Moodle are not known: {listed_in_full(unknown)}.")
    return {each: _moodle_folder(sender) for each, sender in senders.items() if sender}


def _moodle_folder(sender: str) -> str:
    """Name the folder for `Name_number`. Moodle splits it at underscores, so the name has none."""
    name, _, number = sender.rpartition("_")
    name = re.sub(_NOT_IN_A_NAME, " ", name).strip(" .") or "Participant"
    return f"{name}_{number}_assignsubmission_file/"
