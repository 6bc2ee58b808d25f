"""This module checks an upload to the site. One that passes is imported, as a download's is."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

from arena.api.finding import open_finder
from arena.api.workbench.check import GAMES, check_bots
from arena.api.workbench.session import Session
from arena.config.course.hand_ins.records import HandIn, Imported, Route, State
from arena.config.course.people import People, Person, folder_for
from arena.config.file import TournamentFile
from arena.config.settings import Settings
from arena.contest.intake.archives import main_of, unpacked
from arena.contest.intake.files import File, NeedsChoice, Refused
from arena.contest.intake.remembered import remembered_for
from arena.contest.intake.staging import Staged
from arena.contest.intake.submission import Submission, prepare
from arena.course.catalog import course_catalog_of
from arena.course.ownership import claim_folder
from arena.course.shelf import open_shelf
from arena.entrants.copying import own_hash
from arena.entrants.discovery import Finder
from arena.entrants.folder import NotLoaded
from arena.entrants.params import missing_params
from arena.game.entrant import Entrant
from arena.hosting.snapshot import Snapshot
from arena.report.for_authors import why_not_loaded
from arena.store.store import Store
from arena.store.uploads import Report, StoredUpload
from arena.text import file_name, fingerprint, fold


def check_upload(file: TournamentFile, upload: StoredUpload, snapshot: Snapshot) -> None:
    """Conclude a waiting upload. After a kill at any point, it can be done again."""
    settings = file.settings
    person = settings.course.people.by_id.get(upload.person)
    passed: Submission | None = None
    try:
        if person is None:
            raise Refused("its owner is no longer on the roster")
        submission = submission_of(settings, upload).held_to(settings.limits.size_kb)
        accepted, report = _try_out(settings, person, submission, snapshot)
        report.remarks = [f"Note: {remark}." for remark in submission.remarks] + report.remarks
        passed = submission if accepted else None
    except Refused as error:
        report = _report_of(error)
    with Store(settings.store_path) as store:
        if upload not in store.uploads.waiting(upload.season):
            return
    if person:
        try:
            add_hand_in(settings, person, upload, passed, report)
        except Refused as error:
            passed = None
            report = _report_of(error)
            add_hand_in(settings, person, upload, passed, report)
        claim_folder(settings)
    with Store(settings.store_path) as store:
        store.uploads.conclude(upload, passed is not None, report)


def add_hand_in(
    settings: Settings,
    person: Person,
    upload: StoredUpload,
    passed: Submission | None,
    report: Report,
) -> None:
    """Add a checked upload to its person's list, with its code if it `passed`. Raises `Refused`.

    A person has one entry, so code that was put in the bots folder by hand is replaced too.
    """
    arrival = HandIn(
        state=State.HELD if report.choices else State.REFUSED,
        step=0,
        time=upload.received,
        route=Route.SITE,
        uploads=(hash_of_upload(upload),),
    )
    with open_shelf(settings) as shelf:
        state = State.TAKEN if passed else arrival.state
        earlier = [each for each in shelf.hand_ins_of(person) if each.uploads == arrival.uploads]
        if earlier and earlier[-1].state is state:  # Its check was killed just before the end.
            return
        if passed:
            Staged(passed, person, shelf).take(arrival, over_own_file=True)
        else:
            shelf.add(person, msgspec.structs.replace(arrival, why=report.summary.rstrip(".")))


def hash_of_upload(upload: StoredUpload) -> str:
    """Return the hash by which the list of hand-ins knows an upload to the site."""
    return fingerprint("site", *upload.key, upload.received)


def submission_of(settings: Settings, upload: StoredUpload) -> Submission:
    """Lay out a stored upload, with the organiser's earlier decisions. Raises `Refused`."""
    with Store(settings.store_path) as store:
        data = store.uploads.data(upload)
    earlier = remembered_for(
        settings.course.people.imported_of(upload.person), settings.submissions_dir
    )
    return prepare(unpacked(File.of(("The upload",), data)), main_of(data), earlier)


def _report_of(error: Refused) -> Report:
    if isinstance(error, NeedsChoice):
        return Report(f"It waits for your answer: {error}.", choices=error.choices[:50])
    return Report(f"It was refused: {error}.")


def bot_of(finder: Finder, person: Person, submission: Submission) -> Entrant | NotLoaded:
    """Load a submission as if it lay in its person's folder, or say why it does not load.

    It gets the shared files, and nobody else's submission.
    """
    people = finder.settings.course.people
    folder = people.imported_of(person.id).folder or folder_for(person)
    people = People(people.roster, {fold(person.id): Imported(person.id, person.name, folder)})
    with tempfile.TemporaryDirectory(dir=finder.launcher.hosting.snapshot.root) as scratch:
        path = Path(scratch, file_name(folder))
        submission.write(path)
        catalog = course_catalog_of(finder.in_place_of(path), finder.settings.name_by, people)
    if catalog.not_loaded:
        failed = catalog.not_loaded[0]
        return replace(failed, traceback=_without_starter(failed.traceback, folder))
    lacks = missing_params(catalog.bots[0])
    return NotLoaded(folder, f"{lacks}. Give it a default") if lacks else catalog.bots[0]


def _try_out(
    settings: Settings, person: Person, submission: Submission, snapshot: Snapshot
) -> tuple[bool, Report]:
    """Play some games with a submission, and return whether it passes, with a report.

    It passes if it loads and forfeits no game. The seed is drawn, and the games are not kept.
    """
    settings = replace(settings, games=GAMES, seed=None, rank_by="win_rate")
    with open_finder(settings, snapshot) as finder, Store(None, create=True) as store:
        bot = bot_of(finder, person, submission)
        if isinstance(bot, NotLoaded):
            why = why_not_loaded(bot, settings.limits).rstrip(".")
            _, log = finder.launcher.not_described.get(bot.file, (None, ""))
            return False, Report(f"It did not load: {why}.", traceback=bot.traceback, log=log)
        (check,) = check_bots(Session(settings, finder, store), [bot])
    submission.plays = bot.info.plays or submission.plays
    report = Report(check.verdict, [f"Checked: {submission.plays}.", *check.warnings])
    report.faults = list(check.faults)
    report.log = check.log
    report.files = own_hash(snapshot.manifest(bot.source.written_digest), bot.source.location)
    return bool(check), report


def _without_starter(traceback: str, folder: str) -> str:
    """Take Arena's `__init__.py` out of a traceback, since the author did not write it."""
    starter = re.escape(f'  File "bots/{folder}/__init__.py"')
    return re.sub(rf"(?m)^{starter}.*\n(    .*\n)*", "", traceback)
