"""This module checks an upload to the site. One that passes is imported, as a download's is."""

from dataclasses import replace
from functools import partial

import msgspec

from arena.api.finding import open_finder
from arena.api.workbench.check import GAMES, check_bots
from arena.api.workbench.replay_bot import rerun_of
from arena.api.workbench.session import Session
from arena.config.course.hand_ins.records import HandIn, Route, State
from arena.config.course.people import Person
from arena.config.file import TournamentFile
from arena.config.settings import Settings
from arena.contest.intake.archives import main_of, unpacked
from arena.contest.intake.diagnosing import at_its_return, load_with_early_word
from arena.contest.intake.files import File, NeedsChoice, Refused
from arena.contest.intake.remembered import remembered_for
from arena.contest.intake.staging import Staged
from arena.contest.intake.submission import Submission, prepare
from arena.course.ownership import claim_folder
from arena.course.shelf import open_shelf
from arena.entrants.copying import own_hash
from arena.entrants.folder import NotLoaded
from arena.game.entrant import Entrant
from arena.game.faults import ILLEGAL_MOVE, Fault
from arena.hosting.snapshot import Snapshot
from arena.report.for_authors import as_sentence, why_not_loaded
from arena.report.summary import place_of
from arena.store.games import find_game
from arena.store.models import RunFault
from arena.store.store import Store
from arena.store.uploads import Report, StoredUpload
from arena.text import fingerprint


def check_upload(file: TournamentFile, upload: StoredUpload, snapshot: Snapshot) -> None:
    """Conclude a waiting upload. After a kill at any point, it can be done again."""
    settings = file.settings
    person = settings.course.people.by_id.get(upload.person)
    passed: Submission | None = None
    try:
        if person is None:
            raise Refused("its owner is no longer on the roster")
        submission = submission_of(settings, upload).held_to(settings.limits.size_kb)
        accepted, report = _try_out(settings, person, upload, submission, snapshot)
        notes = [as_sentence(f"Note: {remark}") for remark in submission.remarks]
        report.remarks = notes + report.remarks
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
        return Report(as_sentence(f"It waits for your answer: {error}"), choices=error.choices[:50])
    return Report(as_sentence(f"It was refused: {error}"))


def _try_out(
    settings: Settings,
    person: Person,
    upload: StoredUpload,
    submission: Submission,
    snapshot: Snapshot,
) -> tuple[bool, Report]:
    """Play some games with a submission, and return whether it passes, with a report.

    It passes if it loads and forfeits no game. The seed is drawn, and the games are not kept.
    """
    settings = replace(settings, games=GAMES, seed=None, rank_by="win_rate")
    with open_finder(settings, snapshot) as finder, Store(None, create=True) as store:
        bot = load_with_early_word(
            finder, person, submission, partial(_tell_early, settings, upload)
        )
        if isinstance(bot, NotLoaded):
            summary = as_sentence(f"It did not load: {why_not_loaded(bot, settings.limits)}")
            return False, Report(summary, traceback=bot.traceback, log=bot.log)
        session = Session(settings, finder, store)
        (check,) = check_bots(session, [bot])
        faults = [_placed(session, bot, fault) for fault in check.faults]
    submission.plays = bot.info.plays or submission.plays
    report = Report(check.verdict, [f"Checked: {submission.plays}.", *check.warnings])
    report.faults = faults
    report.names_returns = True
    report.log = check.log
    report.files = own_hash(snapshot.manifest(bot.source.written_digest), bot.source.location)
    return bool(check), report


def _tell_early(settings: Settings, upload: StoredUpload, fault: Fault, log: str) -> None:
    place = f"It is still busy in {place_of(fault)}. " if fault.line else ""
    with Store(settings.store_path) as store:
        store.uploads.report_early(upload, Report(place + fault.message, log=log))


def _placed(session: Session, bot: Entrant, fault: RunFault) -> RunFault:
    """Return a fault of the session's one run. An illegal move gets the line of its `return`."""
    if fault.kind != ILLEGAL_MOVE:
        return fault
    launcher = session.finder.launcher
    (run,) = session.store.runs()
    game = find_game(session.store, f"{run.id}.{fault.game}")
    table = tuple(bot if key == bot.key else run.entrants[key].entrant for key in game.players)
    batch = rerun_of(launcher, game, bot.key, bot).batch
    return at_its_return(launcher, replace(batch, players=table), fault)
