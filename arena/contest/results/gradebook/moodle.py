"""This module makes the names under which Moodle takes feedback back."""

import re
from collections.abc import Sequence

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.records import HandIn
from arena.config.course.people import People, Person
from arena.contest.results.assessment import Assessment
from arena.errors import InputError
from arena.news import note
from arena.text import listed_in_full, name_and_id

_NOT_IN_A_NAME = r"[_/\\\x00-\x1f]"


def moodle_folders(
    people: People, everyone: Sequence[Person], edition: Sequence[Assessment] | None
) -> dict[Person, str]:
    """Name each person's folder in the zip, and tell of those whose number is not known.

    If the feedback is about an edition, `edition` has the hand-ins that played in it.
    """
    if any(each.moodle_uploads or each.moodle for each in people.imported.values()):
        senders = _senders_in_downloads(people, everyone, edition)
    else:  # The roster may be the assignment's grading worksheet.
        numbers = {each: re.search(r"\d+$", each.moodle_id) for each in everyone}
        senders = {each: f"{each.name}_{found[0]}" for each, found in numbers.items() if found}
    if not senders:
        raise InputError(
            "Moodle takes feedback under its numbers for one assignment, and Arena knows none for "
            "the code that played. Import that assignment's download, or give --to a folder."
        )
    if unknown := [name_and_id(each.name, each.id) for each in everyone if each not in senders]:
        note(f"Left out, as their numbers in Moodle are not known: {listed_in_full(unknown)}.")
    return {each: _moodle_folder(sender) for each, sender in senders.items()}


def _senders_in_downloads(
    people: People, everyone: Sequence[Person], edition: Sequence[Assessment] | None
) -> dict[Person, str]:
    """Return people's `Name_number` in the latest assignment, or the latest of an edition's."""
    entries = {person: people.imported_of(person.id) for person in everyone}
    uploads = [(person, each) for person, own in entries.items() for each in own.moodle_uploads]
    if not uploads:  # An earlier release kept only the numbers of its last download.
        if edition is not None and not _is_from_the_latest_download(edition, people):
            return {}
        return {person: own.moodle for person, own in entries.items() if own.moodle}
    candidates = [each for _, each in uploads]
    if edition is not None:
        played = {hashed for hand_in in _own_hand_ins(edition) for hashed in hand_in.uploads}
        candidates = [each for each in candidates if each.upload in played]
    assignment = max((each.assignment for each in candidates), default=None)
    return {person: each.sender for person, each in uploads if each.assignment == assignment}


def _own_hand_ins(edition: Sequence[Assessment]) -> list[HandIn]:
    """Return the hand-ins that show which assignment an edition is about.

    One that is carried over, or that came with a correction, may be from another assignment. Those
    are used only if there are no others.
    """
    with_code = [each for each in edition if each.hand_in]
    own = [each for each in with_code if not (each.is_carried_over or each.is_a_correction)]
    return [each.hand_in for each in own or with_code if each.hand_in]


def _is_from_the_latest_download(edition: Sequence[Assessment], people: People) -> bool:
    latest = people.latest_download
    return latest is not None and any(rules.is_in(each, latest) for each in _own_hand_ins(edition))


def _moodle_folder(sender: str) -> str:
    """Name the folder for `Name_number`. Moodle splits it at underscores, so the name has none."""
    name, _, number = sender.rpartition("_")
    name = re.sub(_NOT_IN_A_NAME, " ", name).strip(" .") or "Participant"
    return f"{name}_{number}_assignsubmission_file/"
