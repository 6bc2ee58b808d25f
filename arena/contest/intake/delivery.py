"""This module decides what becomes of one person's part of a download."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.records import HandIn, Route, State
from arena.config.course.people import Person
from arena.contest.intake.decisions import Decisions, flags, hashes_of_cells
from arena.contest.intake.downloads import Upload
from arena.contest.intake.files import NeedsChoice, Refused
from arena.contest.intake.receipts import EARLIER_STAYS, Receipt, Status
from arena.contest.intake.remembered import remembered_for
from arena.contest.intake.repeats import Repeat, has_sent_code_another_way_since, repeat_of
from arena.contest.intake.staging import Staged, not_taken
from arena.contest.intake.submission import Submission, prepare
from arena.course.shelf import Shelf
from arena.errors import InputError
from arena.files import shown
from arena.text import fold


class Delivery:
    """A person's uploads in one download. They are prepared first, and taken in afterwards."""

    def __init__(
        self,
        person: Person,
        uploads: Sequence[Upload],
        arrival: HandIn,
        decisions: Decisions,
        shelf: Shelf,
        size_kb: int | None,
    ) -> None:
        """Prepare the uploads. `arrival` tells of the download that they came in.

        Raises `InputError` at a flag that cannot be obeyed.
        """
        self.person = person
        self._shelf = shelf
        self._main = decisions.main.get(fold(person.id), "")
        self._skip = decisions.skip.get(fold(person.id), [])
        self._is_named_again = fold(person.id) in decisions.again
        self._is_again = self._is_named_again or decisions.is_all_again
        self._arrival = msgspec.structs.replace(
            arrival,
            uploads=tuple(each.hashed for each in uploads),
            late=any(each.late for each in uploads),
        )
        self._outcome: Staged | Refused
        try:
            self._outcome = Staged(self._prepare(uploads).held_to(size_kb), person, shelf)
        except Refused as error:
            self._outcome = error
        else:
            self._arrival = msgspec.structs.replace(self._arrival, code=self._outcome.code)
        self._refuse_unusable_flags()
        self.repeat = repeat_of(shelf.hand_ins_of(person), self._arrival)
        self.went_back = False
        """Whether `--again` has put it in the place of later code."""

    def take_in(self, known_since: int | None, old_since: int | None) -> Receipt:
        """Add the upload to its person's hand-ins unless it is there, and return its receipt.

        If some of its download has been imported before, `known_since` is the step at which that
        first happened. If the download is old, `old_since` is the step at which it first came.
        """
        repeat = self.repeat
        hand_ins = self._shelf.hand_ins_of(self.person)
        if repeat:
            is_behind = repeat.is_overtaken or repeat.last.state is State.SET_ASIDE
        elif old_since is not None:
            is_behind = rules.has_handed_in_since(hand_ins, old_since)
        elif known_since is not None:
            is_behind = has_sent_code_another_way_since(hand_ins, known_since)
        else:
            is_behind = False
        if is_behind and not self._is_again:
            return self._leave_behind(repeat, is_old=old_since is not None)
        if repeat and not is_behind and self._changes_nothing(repeat):
            return self._receipt("unchanged", self._remarks())
        receipt = self._try_to_take()
        self.went_back = is_behind and receipt.status == "changed"
        return receipt

    def _prepare(self, uploads: Sequence[Upload]) -> Submission:
        """Lay out the uploads as one submission, obeying `--main`, `--skip` and earlier choices."""
        files = [file for upload in uploads for file in upload.files]
        entry = self._shelf.entry(self.person)
        earlier = remembered_for(entry, self._shelf.folder, self._arrival.uploads)
        submission = prepare(files, self._main, earlier)
        if self._skip:
            more = hashes_of_cells(self._skip, submission, self.person.id)
            earlier = replace(earlier, skipped=(*earlier.skipped, *more))
            submission = prepare(files, self._main, earlier)
        return submission

    def _refuse_unusable_flags(self) -> None:
        """Raise `InputError` if this person's `--main`, `--skip` or `--again` cannot be obeyed."""
        outcome = self._outcome
        id_ = self.person.id
        no_such_file = f"--main: {id_} has no file, or more than one, called '{self._main}'."
        if isinstance(outcome, Staged):
            if self._main and not outcome.submission.chosen:
                raise InputError(no_such_file)
        elif isinstance(outcome, NeedsChoice):
            if self._main:
                raise InputError(f"{no_such_file} Choose from: {', '.join(outcome.choices)}.")
            if self._skip or self._is_named_again:
                flag = "--skip" if self._skip else "--again"
                raise InputError(
                    f"{flag}: First say which of {id_}'s files has the bot, with "
                    f"{self._flags_for(outcome.choices)}."
                )
        elif self._is_named_again:
            raise InputError(f"--again: {id_}'s upload cannot be taken: {outcome}.")

    def _changes_nothing(self, repeat: Repeat) -> bool:
        """Whether importing an upload again changes nothing, since it counts already as asked.

        This is only for an upload that no later hand-in has overtaken.
        """
        if repeat.last.state is not State.TAKEN:
            return False
        if not isinstance(self._outcome, Staged):
            return True
        if repeat.last.late != self._arrival.late:
            return False
        if self._main or self._skip or self._is_again:
            now = self._outcome.submission
            is_decided = (now.chosen, tuple(now.skipped)) == (repeat.last.main, repeat.last.skipped)
            return is_decided and self._outcome.is_there
        return True

    def _reason_to_hold(self, staged: Staged) -> NeedsChoice | None:
        """Return why the upload must wait for the organiser's choice, or None if it need not.

        An upload with several bots in one file, or with none, never replaces earlier code unasked.
        """
        submission = staged.submission
        is_asked_for = bool(self._main) or self._is_named_again
        if is_asked_for or staged.is_there or not self._counting():
            return None
        if submission.classes:
            return NeedsChoice("it has several bots in one file", submission.classes)
        if submission.file_without_a_bot:
            why = (
                f"no bot can be seen in {submission.file_without_a_bot}, since it has no class "
                "that inherits from Bot and has a decide"
            )
            return NeedsChoice(why, [submission.file_without_a_bot])
        return None

    def _try_to_take(self) -> Receipt:
        """Make the upload the hand-in that counts, or hold or refuse it. Return its receipt."""
        staged = self._outcome
        if not isinstance(staged, Staged):
            return self._turn_away(staged)
        if held := self._reason_to_hold(staged):
            return self._turn_away(held)
        before = self._counting()
        was_there = staged.is_there
        try:
            kept = staged.take(self._arrival)
        except Refused as error:
            return self._turn_away(error)
        if was_there:
            return self._receipt("unchanged", self._remarks())
        if kept is None or before is None:
            return self._receipt("new", self._remarks())
        what = "what was uploaded to the site" if before.route is Route.SITE else "what it replaces"
        return self._receipt("changed", [*self._remarks(), f"{what} is kept in {shown(kept)}"])

    def _turn_away(self, error: Refused) -> Receipt:
        """Return the receipt of a held or refused upload, and record that unless it is known."""
        hand_in = not_taken(self._arrival, error)
        repeat = self.repeat
        if repeat is None or repeat.is_overtaken or repeat.last.state is not hand_in.state:
            self._shelf.add(self.person, hand_in)
        status: Status = "refused"
        remarks = [str(error)]
        if isinstance(error, NeedsChoice):
            advice = "Give"
            if isinstance(self._outcome, Staged) and self._outcome.submission.file_without_a_bot:
                advice = "Ask for a new upload. To take this one all the same, give"
            status = "held"
            remarks = [f"{error}. {advice} {self._flags_for(error.choices)}"]
        if self._counting():
            remarks.append(EARLIER_STAYS)
        return self._receipt(status, remarks, to_settle=True)

    def _leave_behind(self, repeat: Repeat | None, is_old: bool) -> Receipt:
        """Leave an upload untaken, as its person has handed in since, and say how to take it."""
        if repeat is None:
            hand_in = msgspec.structs.replace(self._arrival, state=State.SET_ASIDE)
            self._shelf.add(self.person, hand_in)
        is_there = isinstance(self._outcome, Staged) and self._outcome.is_there
        if is_there and not rules.unsettled(self._shelf.hand_ins_of(self.person)):
            return self._receipt("unchanged", self._remarks())
        status: Status = "set aside"
        what = "they have handed in by another way since this download was first imported"
        if is_old:
            what = "their upload is in an old download, and they have handed in since"
        if repeat and repeat.last.state is not State.SET_ASIDE:
            status = "unchanged"
            what = f"their upload here was imported before, and {_what_followed(repeat.later)}"
        again = flags("--again", [self.person.id])
        if self._main or self._skip:
            again = f"{again} beside your other flags"
        if isinstance(self._outcome, NeedsChoice):
            advice = f"To make it count, give {again} with {self._flags_for(self._outcome.choices)}"
        elif isinstance(self._outcome, Refused):
            advice = f"It could not be taken anyway: {self._outcome}"
        else:
            advice = f"To make it count, give {again}"
        return self._receipt(status, [f"{what}. {advice}"], to_settle=True)

    def _remarks(self) -> list[str]:
        """List what was passed over in the upload, and what will keep it from loading."""
        if not isinstance(self._outcome, Staged):
            return []
        submission = self._outcome.submission
        remarks = list(submission.remarks)
        if submission.bases:
            remarks.append(f"to choose another, give {self._flags_for(submission.bases)}")
        return remarks + self._why_it_will_not_load(submission)

    def _why_it_will_not_load(self, submission: Submission) -> list[str]:
        warnings = []
        if submission.too_large:
            warnings.append(f"it does not load, since {submission.too_large}")
        if submission.classes:
            choose = self._flags_for(submission.classes)
            warnings.append(f"with several bots in one file it does not load. Give {choose}")
        if submission.syntax_error:
            warnings.append(submission.syntax_error)
        if submission.file_without_a_bot and not self._main:
            warnings.append(f"no bot can be seen in {submission.file_without_a_bot}")
        return warnings

    def _receipt(self, status: Status, remarks: list[str], to_settle: bool = False) -> Receipt:
        """Make the person's receipt. An upload that will not load is always one `to_settle`."""
        counting = self._counting()
        outcome = self._outcome
        if isinstance(outcome, Staged) and self._why_it_will_not_load(outcome.submission):
            to_settle = True
        plays = counting.plays if counting else ""
        late = self._arrival.late
        return Receipt(status, self.person.id, self.person.name, remarks, late, plays, to_settle)

    def _counting(self) -> HandIn | None:
        """Return the hand-in that now counts for the person, if any does."""
        return rules.counting(self._shelf.hand_ins_of(self.person))

    def _flags_for(self, choices: Sequence[str]) -> str:
        """Write a `--main` flag for each of these choices of the person's bot, ready to paste."""
        return flags("--main", [f"{self.person.id}={choice}" for choice in choices])


def _what_followed(later: Sequence[HandIn]) -> str:
    """Say what happened after an upload, to end "it was imported before, and ..."."""
    replacing = [each for each in later if each.state in (State.TAKEN, State.REMOVED)]
    if not replacing:
        return f"a later one was {later[-1].state}"
    last = replacing[-1]
    if last.state is State.REMOVED:
        return "their code has since been removed by hand"
    if last.route is Route.HAND:
        return "has since been replaced by hand"
    if last.route is Route.SITE:
        return "has since been replaced on the site"
    if last.download_name:
        return f"has since been replaced from {last.download_name}"
    return "has since been replaced"
