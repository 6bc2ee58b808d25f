"""Checking an upload to the site. One that passes is imported, as a download's would be."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from arena.api.workbench.check import GAMES, check_bots
from arena.api.workbench.session import Session
from arena.config.file import TournamentFile
from arena.config.people import Imported, People, Person, folder_for
from arena.config.settings import Settings
from arena.contest.intake.archives import main_of, unpacked
from arena.contest.intake.files import File, Held, Refused
from arena.contest.intake.installing import have_same_files, open_shelf, stage, staging
from arena.contest.intake.submission import Submission, prepare
from arena.entrants.catalog import Catalog
from arena.entrants.copying import own_hash
from arena.entrants.discovery import Finder, open_finder
from arena.entrants.folder import NotLoaded
from arena.entrants.params import missing_params
from arena.game.entrant import Entrant
from arena.history.ownership import claim_folder
from arena.hosting.snapshot import Snapshot
from arena.store.store import Store
from arena.store.uploads import Report, StoredUpload
from arena.text import file_name, fold


def check_upload(file: TournamentFile, upload: StoredUpload, snapshot: Snapshot) -> None:
    """Conclude a waiting upload. After a kill at any point, it can be done again."""
    settings, person = file.settings, file.settings.people.by_id.get(upload.person)
    try:
        if person is None:
            raise Refused("its owner is no longer on the roster")
        submission = submission_of(settings, upload)
        accepted, report = _try_out(settings, person, submission, snapshot)
        report.remarks = [f"Note: {remark}." for remark in submission.remarks] + report.remarks
        with Store(settings.store_path) as store:
            if upload not in store.uploads.waiting(upload.season):
                return
        if accepted:
            _install(person, submission, settings)
            claim_folder(settings)
    except Held as error:
        accepted, report = (
            False,
            Report(f"It waits for your answer: {error}.", choices=error.choices[:50]),
        )
    except Refused as error:
        accepted, report = False, Report(f"It was refused: {error}.")
    with Store(settings.store_path) as store:
        store.uploads.conclude(upload, accepted, report)


def submission_of(settings: Settings, upload: StoredUpload) -> Submission:
    """Raises `Refused`."""
    with Store(settings.store_path) as store:
        data = store.uploads.data(upload)
    before = settings.people.imported_of(upload.person)
    return prepare(
        unpacked(File.of(("The upload",), data)), main_of(data), before.main, before.skipped
    )


def bot_of(finder: Finder, person: Person, submission: Submission) -> Entrant | NotLoaded:
    """As it would be in the person's place. It gets the shared files, and nobody's submission."""
    people = finder.settings.people
    folder = people.imported_of(person.id).folder or folder_for(person)
    people = People(people.roster, {fold(person.id): Imported(person.id, person.name, folder)})
    with tempfile.TemporaryDirectory(dir=finder.launcher.hosting.snapshot.root) as scratch:
        path = Path(scratch, file_name(folder))
        submission.write(path)
        found = Catalog.of(finder.in_place_of(path), finder.settings.name_by, people)
    for failed in found.not_loaded:
        return replace(failed, traceback=_without_starter(failed.traceback, folder))
    lacks = missing_params(found.bots[0])
    return NotLoaded(folder, f"{lacks}. Give it a default") if lacks else found.bots[0]


def _try_out(
    settings: Settings, person: Person, submission: Submission, snapshot: Snapshot
) -> tuple[bool, Report]:
    """It passes if it loads, and forfeits no game. The dice are drawn, and its games not kept."""
    settings = replace(settings, games=GAMES, seed=None, rank_by="win_rate")
    with open_finder(settings, snapshot) as finder, Store(None, create=True) as store:
        bot = bot_of(finder, person, submission)
        if isinstance(bot, NotLoaded):
            return False, Report(
                f"It did not load: {bot.error.rstrip('.')}.", traceback=bot.traceback
            )
        (check,) = check_bots(Session(settings, finder, store), [bot])
    submission.plays = bot.info.plays or submission.plays
    report = Report(check.verdict, [f"Checked: {submission.plays}.", *check.warnings])
    report.faults, report.log = list(check.faults), check.log
    report.files = own_hash(snapshot.manifest(bot.source.written_digest), bot.source.location)
    return bool(check), report


def _without_starter(traceback: str, folder: str) -> str:
    """Its author did not write that `__init__.py`."""
    starter = re.escape(f'  File "bots/{folder}/__init__.py"')
    return re.sub(rf"(?m)^{starter}.*\n(    .*\n)*", "", traceback)


def _install(person: Person, submission: Submission, settings: Settings) -> None:
    """A person has one entry, so one that was put there by hand is set aside too."""
    folder, people = settings.submissions_dir, settings.people
    with staging(folder) as scratch, open_shelf(folder, people) as shelf:
        staged, entry = stage(submission, scratch), shelf.entry(person)
        own = [path for path in folder.iterdir() if people.owner(path.name) == person]
        by_hand = {path: shelf.set_aside(path) for path in own if path != shelf.path_of(entry)}
        try:
            shelf.name_folder(person)
            shelf.save()
            if not have_same_files(shelf.path_of(entry), staged):
                shelf.put(entry, staged)
        except BaseException:
            for path, kept in by_hand.items():
                kept.rename(path)
            raise
        entry.uploaded, entry.plays, entry.late = True, submission.plays, False
        entry.refused, entry.is_held = "", False
