"""This module finds which hand-in of each person is graded, and what is still open about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.code import code_at, code_in_manifest
from arena.config.course.hand_ins.records import Download, HandIn, Route, State
from arena.config.course.people import Person
from arena.contest.intake.uploads import hash_of_upload
from arena.course.field import CourseField
from arena.course.finder import copied_code_hash
from arena.course.history import History
from arena.entrants.discovery import Finder
from arena.entrants.stored import can_restore, stored_manifest
from arena.game.entrant import Entrant, EntrantId
from arena.history.view import RunView
from arena.store.entrants import Absence, Reason, StoredEntrant
from arena.store.graded import Grade
from arena.store.models import Run
from arena.store.store import timestamp
from arena.text import fold, name_and_id

_NOT_FOR_WANT_OF_CODE = (Reason.DISQUALIFIED, Reason.WAS_DISQUALIFIED, Reason.NOT_ENTERED)


@dataclass
class Assessment:
    """One person's hand-in and its grade, or the reason why there is none."""

    person: Person
    label: str
    """This is the person's name in the standings."""
    bot: Entrant | None = None
    hand_in: HandIn | None = None
    grade: Grade | None = None
    reason: str = ""
    late: bool = False
    is_carried_over: bool = False
    is_stand_in: bool = False
    unsettled: str = ""
    """This says why a hand-in that came after this one was held or refused."""
    has_other_code: bool = False
    """Whether the code that counts for the person today is not this."""
    is_removed: bool = False
    """Whether the person has no code at all today, though some has played."""
    is_from_elsewhere: bool = False
    """Whether it came by hand or in an earlier download, where there is a latest download."""
    is_a_correction: bool = False
    """Whether it joined the edition after that was first played."""
    is_for_an_earlier_week: bool = False
    """Whether it came in an old download, and nothing shows that it is meant for this grading."""

    @property
    def who(self) -> str:
        """Return the person's name and id, as messages show them."""
        return name_and_id(self.person.name, self.person.id)


def everyone(history: History, views: Sequence[RunView]) -> list[tuple[Person, str]]:
    """List the people with their labels. Without a roster, every bot of the folder is someone."""
    people = history.people
    by_label = {people.label(person): person for person in people.by_id.values()}
    if people.roster is None:
        for view in views:
            for label, entrant in view.entrants.items():
                if not (entrant.source.built_in or _is_only_a_yardstick(entrant)):
                    by_label.setdefault(label, Person(entrant.person, label))
    return [(person, label) for label, person in by_label.items()]


def _is_only_a_yardstick(entrant: StoredEntrant) -> bool:
    return entrant.yardstick and not entrant.person


def todays_assessments(
    history: History, field: CourseField, finder: Finder, views: Sequence[RunView]
) -> list[Assessment]:
    """Make an ungraded assessment for each person, of the hand-in that counts now.

    `views` has the latest run, if there is one.
    """
    people = history.people
    by_name = {bot.name: bot for bot in field.entrants}
    by_person = {fold(bot.person): bot for bot in field.entrants if bot.person}
    assessments = {label: Assessment(person, label) for person, label in everyone(history, views)}
    if people.roster is None:
        for bot in field.entrants:
            if not (bot.source.built_in or bot.person or bot.yardstick):
                assessments.setdefault(bot.name, Assessment(Person("", bot.name), bot.name))
    for assessment in assessments.values():
        if assessment.person.id:
            assessment.bot = by_person.get(fold(assessment.person.id))
        else:
            assessment.bot = by_name.get(assessment.label)
        if assessment.bot is None:
            absence = _absence_today(assessment, field, views)
            assessment.reason = str(absence)
            assessment.hand_in = _hand_in_that_failed(history, absence)
        elif assessment.person.id:
            entry = field.entry_of(assessment.bot)
            hand_ins = people.hand_ins_of(assessment.person.id)
            assessment.hand_in = entry.hand_in
            assessment.late = entry.late
            assessment.is_carried_over = rules.is_carried_over(hand_ins, people.latest_download)
            assessment.is_from_elsewhere = _is_from_elsewhere(entry.hand_in, people.downloads[-1:])
            if _is_from_an_old_download(entry.hand_in, people.downloads):
                is_in_latest = any(rules.is_in(each, people.downloads[-1]) for each in hand_ins)
                assessment.is_for_an_earlier_week = not is_in_latest
            assessment.unsettled = entry.refused or _unlisted_upload(
                history, assessment, timestamp()
            )
        else:
            source = assessment.bot.source
            code = copied_code_hash(finder, source.location)
            if assessment.bot.stand_in:
                manifest = finder.launcher.hosting.snapshot.manifest(source.digest)
                code = code_in_manifest(manifest, source.location)
            assessment.hand_in = HandIn(state=State.TAKEN, step=0, route=Route.HAND, code=code)
        if assessment.bot and assessment.bot.stand_in:
            _mark_as_stand_in(assessment)
    return list(assessments.values())


def assessments_of_run(
    history: History, view: RunView, views: Sequence[RunView]
) -> list[Assessment]:
    """Make an ungraded assessment for each person, of the hand-in that played in `view`.

    `views` has all the runs whose people are listed.
    """
    ranked = [row.bot for row in view.ranking.standings]
    by_id = {history.ids.today(view.entrants[label].id): label for label in ranked}
    previous = _previous_edition(history, view.run)
    first_entrants = _first_entrants(history, view.run)
    assessments = []
    for person, label in everyone(history, views):
        assessment = Assessment(person, label)
        assessments.append(assessment)
        played_as = by_id.get(history.ids.today(EntrantId.of(label, person.id)))
        if played_as is None:
            absence = history.absence(view.run, person)
            assessment.reason = str(absence)
            assessment.hand_in = _hand_in_that_failed(history, absence)
            assessment.has_other_code = _has_code_since(history, person, absence)
            continue
        stored = view.entrants[played_as]
        assessment.hand_in = _hand_in_of(history, person, stored, view.run)
        assessment.late = stored.late
        if can_restore(stored):
            assessment.bot = stored.entrant
        else:
            assessment.reason = "the store has no copy of the code that played"
        earlier = previous.get(history.ids.today(stored.id))
        assessment.is_carried_over = earlier is not None and _is_same_hand_in(
            history, stored, earlier
        )
        hand_ins = history.people.hand_ins_of(assessment.person.id)
        assessment.is_removed = bool(hand_ins) and rules.counting(hand_ins) is None
        downloads = history.people.downloads
        assessment.is_from_elsewhere = _is_from_elsewhere(assessment.hand_in, downloads)
        at_first = first_entrants.get(history.ids.today(stored.id))
        assessment.is_a_correction = not (at_first and _is_same_hand_in(history, stored, at_first))
        if _is_from_an_old_download(assessment.hand_in, downloads):
            assessment.is_for_an_earlier_week = not assessment.is_a_correction
        entered = _time_of_entry(history, stored, view.run)
        assessment.unsettled = stored.refused or _unlisted_upload(history, assessment, entered)
        assessment.has_other_code = _has_other_code(
            history, person, stored, assessment.hand_in.code
        )
        if stored.stand_in:
            _mark_as_stand_in(assessment)
            if _code_today(history, stored) == stored.not_loaded_code:
                assessment.has_other_code = False  # Today's code is the one that did not load.
    return assessments


def _mark_as_stand_in(assessment: Assessment) -> None:
    """Count a stand-in as carried over, even if it has played in no edition before."""
    assessment.is_stand_in = True
    assessment.is_carried_over = True


def _absence_today(assessment: Assessment, field: CourseField, views: Sequence[RunView]) -> Absence:
    """Return the reason why someone who is to be graded has no bot in today's field.

    The field has the reason for each person. A bot that is no person's is known by its label, and
    by the file that it had in the runs of `views`.
    """
    for absence in field.absent:
        if absence.person == assessment.person.id:
            return absence
    if assessment.label in field.disqualified.values():
        return Absence("", assessment.label, Reason.DISQUALIFIED)
    played = [
        view.entrants[assessment.label] for view in views if assessment.label in view.entrants
    ]
    for failed in field.not_loaded:
        if any(stored.source.location == failed.file for stored in played):
            return Absence("", assessment.label, Reason.NOT_LOADED, failed.error)
    return Absence("", assessment.label, Reason.NOT_ENTERED)


def _hand_in_that_failed(history: History, absence: Absence) -> HandIn | None:
    """Find the hand-in of someone who is absent because it did not load."""
    if not absence.code:
        return None
    return rules.taken_with(history.people.hand_ins_of(absence.person), absence.code)


def _is_from_elsewhere(hand_in: HandIn | None, downloads: Sequence[Download]) -> bool:
    """Whether a hand-in came by hand, or in a download that is none of these, if there are any."""
    if hand_in is None or not downloads:
        return False
    if hand_in.route is Route.DOWNLOAD and hand_in.download_name:
        return not any(rules.is_in(hand_in, download) for download in downloads)
    return hand_in.route is Route.HAND


def _is_from_an_old_download(hand_in: HandIn | None, downloads: Sequence[Download]) -> bool:
    """Whether a hand-in came in a download that was old, and so is not among `downloads`."""
    if hand_in is None or hand_in.route is not Route.DOWNLOAD:
        return False
    return _is_from_elsewhere(hand_in, downloads)


def _hand_in_of(history: History, person: Person, stored: StoredEntrant, run: Run) -> HandIn:
    """Find the hand-in that played in a run.

    A run of an earlier release has only the code, by which the list may know the hand-in.
    """
    if stored.hand_in:
        return stored.hand_in
    hand_ins = history.people.hand_ins_of(person.id)
    code = _code_of(history, stored)
    known = rules.taken_with([each for each in hand_ins if each.time <= run.started], code)
    return known if known and code else HandIn(state=State.TAKEN, step=0, code=code)


def _code_of(history: History, stored: StoredEntrant) -> str:
    """Return the hash of an entrant's code.

    It is empty if the store has no copy, or has only a program that was built from the code.
    """
    if stored.hand_in:
        return stored.hand_in.code
    if not stored.source.in_folder or stored.source.unbuilt_digest:
        return ""
    manifest = stored_manifest(history.store, stored.source.digest)
    return code_in_manifest(manifest, stored.source.location) if manifest else ""


def _has_other_code(history: History, person: Person, stored: StoredEntrant, code: str) -> bool:
    """Whether the code that counts today differs from the graded code, whose hash is `code`.

    Where the graded code is not known, it cannot be shown to be today's, and counts as other.
    """
    if hand_ins := history.people.hand_ins_of(person.id):
        counting = rules.counting(hand_ins)
        return counting is None or counting.code != code
    path = history.settings.submissions_dir / stored.source.location
    return not person.id and stored.source.in_folder and path.exists() and code_at(path) != code


def _code_today(history: History, stored: StoredEntrant) -> str:
    """Return the hash of the code that lies in a stored entrant's place in the bots folder."""
    path = history.settings.submissions_dir / stored.source.location
    return code_at(path) if path.exists() else ""


def _has_code_since(history: History, person: Person, absence: Absence) -> bool:
    """Whether someone who had no code that could play has other code today."""
    counting = rules.counting(history.people.hand_ins_of(person.id))
    if counting is None or absence.reason in _NOT_FOR_WANT_OF_CODE:
        return False
    if absence.reason is Reason.NOT_LOADED:
        return bool(absence.code) and absence.code != counting.code
    return True


def _previous_edition(history: History, run: Run) -> dict[EntrantId, StoredEntrant]:
    """List the entrants of the edition before this one, by today's ids."""
    before = history.editions_before(run)
    if not before:
        return {}
    return {history.ids.today(bot.id): bot for bot in before[-1].setup.entrants}


def _first_entrants(history: History, run: Run) -> dict[EntrantId, StoredEntrant]:
    """List the entrants that a run's edition had when it was first played, by today's ids."""
    first = next((other for other in history.runs_of_edition(run) if other.is_readable), run)
    return {history.ids.today(bot.id): bot for bot in first.setup.entrants}


def _is_same_hand_in(history: History, one: StoredEntrant, other: StoredEntrant) -> bool:
    """Whether two entrants played the same hand-in.

    An upload that was made to count again is still the same hand-in. Where a run does not say which
    hand-in played, the same code counts as the same hand-in.
    """
    if one.hand_in and other.hand_in:
        if one.hand_in.code != other.hand_in.code:
            return False
        if one.hand_in.uploads:
            return one.hand_in.uploads == other.hand_in.uploads
        return one.hand_in.step == other.hand_in.step
    code = _code_of(history, one)
    return one.version == other.version or (bool(code) and code == _code_of(history, other))


def _time_of_entry(history: History, stored: StoredEntrant, run: Run) -> str:
    """Return when an entrant's code first played in the edition, which may have several runs."""
    for other in history.runs_of_edition(run):
        if other.is_readable:
            then = other.entrants.get(stored.key)
            if then and then.version == stored.version:
                return other.started
    return run.started


def _unlisted_upload(history: History, assessment: Assessment, until: str) -> str:
    """Say that a later upload to the site was not accepted, if the list of hand-ins lacks it.

    Such an upload still waits for its check, or it failed under an earlier release. Only uploads up
    to the time `until` count. Return "" if there is none.
    """
    uploads = history.store.uploads.of(history.season or "", fold(assessment.person.id))
    uploads = [upload for upload in uploads if upload.received <= until]
    if not uploads or uploads[-1].state == "accepted" or assessment.hand_in is None:
        return ""
    last = uploads[-1]
    hand_ins = history.people.hand_ins_of(assessment.person.id)
    is_listed = any(hash_of_upload(last) in hand_in.uploads for hand_in in hand_ins)
    if is_listed or last.received < assessment.hand_in.time:
        return ""
    if last.state == "waiting":
        return f"version {last.version} on the site still waits for `arena serve` to check it"
    return f"version {last.version} on the site was not accepted"
