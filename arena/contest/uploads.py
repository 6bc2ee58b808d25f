"""Checking an upload to the site. One that passes is imported, as a download's would be."""

import re
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from arena.catalog.catalog import Catalog
from arena.catalog.people import Imported, People, Person
from arena.config.file import TournamentFile
from arena.config.params import missing_params
from arena.config.spec import Settings, open_finder
from arena.contest.files import File, Refused, unzipped
from arena.contest.importing import folder_of, install
from arena.contest.submission import Submission, prepare
from arena.hosting.snapshot import Snapshot
from arena.report.coaching import check_lines
from arena.store.store import Store
from arena.store.uploads import Report, Upload
from arena.text import file_name, fold
from arena.workbench.check import Checked, check_bot
from arena.workbench.session import Session

GAMES = 400
REPLACED = ".replaced"
"""In the bots folder: what the organiser had put there by hand for someone who then uploaded."""


def check_upload(file: TournamentFile, upload: Upload, snapshot: Snapshot) -> None:
    """Conclude a waiting upload. After a kill at any point, it can be done again."""
    settings, person = file.settings, file.settings.people.by_id.get(upload.person)
    with Store(settings.store_path) as store:
        packed = File.of((upload.name,), store.uploads.data(upload))
        later = store.uploads.of(upload.file, upload.person)[upload.version :]
    try:
        if person is None:
            raise Refused("its owner is no longer on the roster")
        if any(each.state == "accepted" for each in later):
            raise Refused("its check was slow, and a later version was accepted meanwhile")
        submission = prepare(unzipped(packed), renamed=False)
        accepted, report = _try_out(file, person, submission, snapshot)
        report.remarks = [f"Note: {remark}." for remark in submission.remarks] + report.remarks
        if accepted:
            _set_aside_earlier(person, settings)
            install(person, submission, settings.submissions_dir, settings.people, uploaded=True)
    except Refused as error:
        accepted, report = False, Report(f"It was refused: {error}.")
    with Store(settings.store_path) as store:
        store.uploads.conclude(upload, accepted, report)


def _try_out(
    file: TournamentFile, person: Person, submission: Submission, snapshot: Snapshot
) -> tuple[bool, Report]:
    """It passes if it loads, and forfeits no game. The dice are drawn, and its games not kept."""
    settings = replace(file.settings, games=GAMES, seed=None, rank_by="win_rate")
    people = settings.people
    folder = folder_of(person, people.imported)
    people = People(people.roster, {fold(person.id): Imported(person.id, person.name, folder)})
    with (
        tempfile.TemporaryDirectory(dir=snapshot.root) as scratch,
        open_finder(settings, file.mentions, snapshot) as finder,
        Store(None, create=True) as store,
    ):
        path = Path(scratch, file_name(folder))
        submission.write(path)
        found = Catalog.of(finder.in_place_of(path), settings.name_by, people)
        for failed in found.not_loaded:
            why = f"It did not load: {failed.error.rstrip('.')}."
            return False, Report(why, traceback=_without_starter(failed.traceback, folder))
        if missing_params(found.bots[0]):
            return False, Report(f"{missing_params(found.bots[0])}. Give it a default.")
        checked = check_bot(Session(settings, finder, store), found.bots[0])
    return not checked.faults, _report(checked)


def _without_starter(traceback: str, folder: str) -> str:
    """Its author did not write that `__init__.py`."""
    starter = re.escape(f'  File "bots/{folder}/__init__.py"')
    return re.sub(rf"(?m)^{starter}.*\n(    .*\n)*", "", traceback)


def _report(checked: Checked) -> Report:
    finished, name = checked.finished, checked.bot
    profiles, row = finished.outcome.profiles, finished.results.standing(name)
    rivals = [other for other in profiles if other != name]
    summary, *warnings = check_lines(row, rivals, profiles[name], [], None)
    return Report(summary, warnings, faults=checked.faults, log=finished.findings.bots[name].log)


def _set_aside_earlier(person: Person, settings: Settings) -> None:
    """A person has one entry, so one that was not imported must go. It is kept out of sight."""
    folder, people = settings.submissions_dir, settings.people
    imported = people.imported.get(fold(person.id))
    for path in list(folder.iterdir()) if folder.is_dir() else ():
        is_imported = imported and file_name(imported.folder) == path.name
        if people.owner(path.name) == person and not is_imported:
            aside = folder / REPLACED / f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
            aside.mkdir(parents=True, exist_ok=True)
            path.rename(aside / path.name)
