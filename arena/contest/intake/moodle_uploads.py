"""This module notes people's numbers in each Moodle assignment, for the zip of feedback."""

from collections.abc import Mapping

from arena.config.course.hand_ins.records import MoodleUpload, Route
from arena.config.course.people import Person
from arena.contest.intake.downloads import Upload
from arena.course.shelf import Shelf


def remember_moodle_uploads(
    by_person: Mapping[Person, list[Upload]], route: Route, shelf: Shelf, known_since: int | None
) -> None:
    """Note the uploads from Moodle in a download, with the assignment that they belong to.

    If some of the download has been imported before, `known_since` is the step at which that first
    happened. A single file cannot begin an assignment, since it may be a late part of any.
    """
    arriving = []
    for person, uploads in by_person.items():
        for upload in uploads:
            reading = upload.evidence.reading
            if reading.platform == "moodle" and reading.number:
                arriving.append((person, upload.hashed, f"{reading.name}_{reading.number}"))
    assignment = _assignment_with({sender for _, _, sender in arriving}, shelf)
    if assignment is None:
        if route is not Route.DOWNLOAD:
            return
        assignment = shelf.step if known_since is None else known_since
    hashes = {hashed for _, hashed, _ in arriving}
    for entry in shelf.imported.values():  # `--assign` may have given an upload to someone else.
        entry.moodle_uploads = [each for each in entry.moodle_uploads if each.upload not in hashes]
    for person, hashed, sender in arriving:
        uploads_so_far = shelf.entry(person).moodle_uploads
        uploads_so_far.append(MoodleUpload(hashed, sender, assignment))
        uploads_so_far.sort(key=lambda each: (each.assignment, each.upload))


def _assignment_with(senders: set[str], shelf: Shelf) -> int | None:
    """Find the known assignment in which any of these senders had the same name and number."""
    for entry in shelf.imported.values():
        for known in entry.moodle_uploads:
            if known.sender in senders:
                return known.assignment
    return None
