"""A submission is first written beside the bots folder's code, and then made a hand-in."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import msgspec

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.code import code_hash
from arena.config.course.hand_ins.records import HandIn, State
from arena.config.course.people import Person
from arena.contest.intake.files import NeedsChoice, Refused
from arena.contest.intake.submission import Submission
from arena.course.shelf import CannotPut, Shelf


class Staged:
    """A submission that is ready to be moved in. Its files are on disk, and not in memory."""

    def __init__(self, submission: Submission, person: Person, shelf: Shelf) -> None:
        """Write the submission in a scratch folder. Raises `Refused`."""
        self.submission = replace(submission, files={})
        self.code = code_hash(
            {name: sha256(data).hexdigest() for name, (data, _) in submission.files.items()}
        )
        self._person = person
        self._shelf = shelf
        self._path = shelf.change.new_folder()
        submission.write(self._path)

    @property
    def is_there(self) -> bool:
        """Whether this very code counts for the person already."""
        counting = rules.counting(self._shelf.hand_ins_of(self._person))
        return counting is not None and counting.code == self.code

    def take(self, arrival: HandIn, over_own_file: bool = False) -> Path | None:
        """Make the submission the hand-in that counts, and return where any replaced code is kept.

        `arrival` says how it came. If the same code counts already, no file is moved. With
        `over_own_file`, it also replaces code that was put in the bots folder by hand.
        Raises `Refused`.
        """
        kept = None
        if not self.is_there:
            try:
                kept = self._shelf.put(self._person, self._path, over_own_file)
            except CannotPut as error:
                raise Refused(str(error)) from None
        taken = msgspec.structs.replace(
            arrival,
            state=State.TAKEN,
            code=self.code,
            plays=self.submission.plays,
            main=self.submission.chosen,
            candidates=tuple(self.submission.candidates),
            skipped=tuple(self.submission.skipped),
        )
        self._shelf.add(self._person, taken)
        return kept


def not_taken(arrival: HandIn, error: Refused) -> HandIn:
    """Return the hand-in that records why an arrival was held or refused."""
    state = State.HELD if isinstance(error, NeedsChoice) else State.REFUSED
    return msgspec.structs.replace(arrival, state=state, why=str(error))
