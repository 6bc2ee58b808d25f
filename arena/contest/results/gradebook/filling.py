"""This module fills a gradebook's column. A cell is filled only when nothing about it is open."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from arena.config.parsing.numbers import Ambiguous, read_number
from arena.contest.results.assessment import Assessment
from arena.contest.results.gradebook.owners import Claim, claims_of
from arena.contest.results.gradebook.sheet import Sheet
from arena.errors import InputError
from arena.news import note
from arena.text import count, listed_in_full


@dataclass(frozen=True)
class Filling:
    """This is what the organiser has asked to be filled in."""

    sheet: Sheet
    top: float
    """This is the highest grade of `grading`."""
    edition: str | None
    """This is the edition that is graded, if there are editions."""
    is_edition_named: bool
    with_carried_over: bool
    is_scaled: bool

    def __post_init__(self) -> None:
        """Raise `InputError` unless the grades fit the column's maximum, or may be scaled to it."""
        sheet = self.sheet
        maximum = sheet.maximum
        if maximum is None:
            if self.is_scaled:
                raise InputError(
                    f"--scale needs the column's maximum, and {sheet.label} states none for "
                    f"'{sheet.heading}'. Leave it out, and write the points that you want in "
                    "`grading`."
                )
            return
        worth = f"{sheet.label} allows {maximum:g} points in '{sheet.heading}'"
        if maximum != self.top and min(maximum, self.top) <= 0:
            raise InputError(f"{worth}, and `grading` goes up to {self.top:g}. Change one of them.")
        if maximum != self.top and not self.is_scaled:
            raise InputError(
                f"{worth}, but `grading` goes up to {self.top:g}. Give --scale to write the grades "
                f"out of {maximum:g}, or change `grading`."
            )

    def filled(self, everyone: Sequence[Assessment]) -> bytes:
        """Return the sheet with its grades. Every cell that is left empty is noted, with why."""
        sheet = self.sheet
        claims = claims_of(sheet.entries, [each.person for each in everyone])
        rows = {claim.owner: claim.entry for claim in claims if claim.owner}
        grades: dict[int, float] = {}
        late = []
        not_found = []
        from_elsewhere = []
        for each in everyone:
            entry = rows.get(each.person)
            if entry is None:
                if not self._tell_of_doubtful_rows(each, claims):
                    not_found.append(each.who)
            elif cell := sheet.cell(entry):
                self._tell_if_it_disagrees(each, cell)
            elif (grade := self._grade_of(each)) is None:
                self._tell_why_there_is_no_grade(each)
            elif obstacles := self._obstacles(each, sheet.written(grade)):
                note(*(f"Left empty for {each.who}: {obstacle}." for obstacle in obstacles))
            else:
                grades[entry.line] = grade
                if each.hand_in and each.is_from_elsewhere:
                    from_elsewhere.append(f"{each.who} [{each.hand_in.source}]")
            if each.late and each.grade:
                late.append(each.who)
        strangers = [
            f"{claim.entry.person.name} (line {claim.entry.line})"
            for claim in claims
            if not claim.owner
        ]
        _note_list(f"Not found in {sheet.label}", not_found)
        _note_list("Rows that are not clearly anyone's", strangers)
        _note_list("Filled from a hand edit or an old download", from_elsewhere)
        _note_list("Handed in late, with nothing taken off for that", late)
        note(self._summary(len(grades)))
        return sheet.with_grades(grades)

    def _grade_of(self, assessment: Assessment) -> float | None:
        """Return a person's grade, scaled to the column's maximum, or None if there is no grade."""
        if assessment.grade is None:
            return None
        grade = assessment.grade.points.grade
        if self.sheet.maximum in (None, self.top):
            return grade
        return round(grade * float(self.sheet.maximum or 0) / self.top, 2)

    def _obstacles(self, assessment: Assessment, grade: str) -> list[str]:
        """List the reasons not to fill in a person's grade yet, each with what settles it."""
        obstacles = []
        if assessment.unsettled:
            obstacles.append(
                f"a later hand-in was held or refused ({assessment.unsettled}). "
                f"{self._how_to_settle(assessment)} Or write the earlier one's {grade} in the cell "
                "yourself"
            )
        if assessment.has_other_code and not self.is_edition_named:
            obstacles.append(self._on_other_code(assessment))
        if assessment.is_carried_over and not self.with_carried_over:
            why = "is not from the latest download"
            if assessment.is_stand_in:
                why = "stands in for a later one that does not load"
            elif self.edition:
                why = "also played in the edition before"
            obstacles.append(f"the graded hand-in {why}. Give --carried-over to allow that")
        elif assessment.is_for_an_earlier_week and not self.with_carried_over:
            obstacles.append(
                "the graded hand-in came in an old download, so it may be an earlier week's work. "
                "Give --carried-over to allow that"
            )
        return obstacles

    def _on_other_code(self, assessment: Assessment) -> str:
        """Say that the graded code is not today's, and how to choose between them."""
        keep = f"Give {self._edition_flag} to fill in that code's grade"
        if assessment.is_removed:
            return f"the code that played in {self.edition} is no longer in the bots folder. {keep}"
        return (
            f"their code is no longer the code that played in {self.edition}. {keep}, or "
            f"{self._update_command(assessment)} to grade today's"
        )

    def _how_to_settle(self, assessment: Assessment) -> str:
        """Advise the organiser on a person whose later hand-in was held or refused."""
        hand_in = assessment.hand_in
        advice = "Settle it as the import said, or have them hand in again."
        if hand_in and hand_in.download_name:
            again = f"--again {shlex.quote(assessment.person.id)}"
            advice += f" To keep the earlier one, import {hand_in.download_name} with {again}."
        if self.edition:
            advice += f" Then give {self._update_command(assessment)}."
        return advice

    @property
    def _edition_flag(self) -> str:
        return f"--edition {shlex.quote(self.edition or '')}"

    def _update_command(self, assessment: Assessment) -> str:
        """Write the command that plays the edition again with someone's present code."""
        id_ = shlex.quote(assessment.person.id or assessment.label)
        return f"`arena run {self._edition_flag} --update {id_}`"

    def _tell_why_there_is_no_grade(self, assessment: Assessment) -> None:
        line = f"No grade for {assessment.who}: {assessment.reason.rstrip('.')}."
        if assessment.has_other_code and self.edition:
            update = self._update_command(assessment)
            line += f" That was in {self.edition}. To grade what they have now, give {update}."
        note(line)

    def _tell_of_doubtful_rows(self, assessment: Assessment, claims: Sequence[Claim]) -> bool:
        """Note each doubt about a row that may be this person's. Return whether there is any."""
        doubts = [claim.doubt for claim in claims if assessment.person in claim.people]
        for doubt in dict.fromkeys(doubts):
            note(f"Nothing is written for {assessment.who}: {doubt}.")
        return bool(doubts)

    def _tell_if_it_disagrees(self, assessment: Assessment, cell: str) -> None:
        """Tell the organiser if a cell that is filled already differs from the person's grade."""
        grade = self._grade_of(assessment)
        kept = "Kept, since the cell is filled"
        if grade is None:
            why = assessment.reason.rstrip(".")
            note(f"{kept}: {assessment.who} has {cell}, and would get no grade: {why}.")
        elif _number_in(cell) != grade:
            note(f"{kept}: {assessment.who} has {cell}, and would get {self.sheet.written(grade)}.")

    def _summary(self, cells: int) -> str:
        """Say how many cells were filled, and out of how many points the grades are."""
        filled = f"Filled {count(cells, 'cell')} of '{self.sheet.heading}'"
        if self.sheet.maximum is None:
            return f"{filled} with grades out of {self.top:g}. The sheet states no maximum."
        return f"{filled} with grades out of {self.sheet.maximum:g}."


def _number_in(cell: str) -> float | None:
    """Read the grade in a gradebook's cell, or return None if the cell holds no number."""
    try:
        return read_number(cell, whole=False)
    except Ambiguous:  # No grade has thousands, so 41.910 has three decimals.
        return float(cell.replace(",", "."))


def _note_list(title: str, names: Sequence[str]) -> None:
    if names:
        note(f"{title}: {listed_in_full(names)}.")
