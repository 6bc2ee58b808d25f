"""A person's private page, and uploading to it."""

import re
from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, abort, redirect, request
from werkzeug.exceptions import NotFound

from arena.analysis.own_review import OwnReview
from arena.config.course.hand_ins.records import Route
from arena.config.course.hand_ins.rules import counting
from arena.config.course.people import Person
from arena.contest.intake.archives import with_main, zipped
from arena.contest.intake.files import MAX_FILES, MAX_UPLOAD_BYTES, File
from arena.contest.results.feedback import feedback_of
from arena.contest.results.match_file import match_file
from arena.contest.results.trying import VERSION_GAMES
from arena.course.history import History
from arena.errors import InputError, TooMany
from arena.history.digests import schedule_of, stored_run_digest
from arena.history.view import RunView
from arena.language import wished
from arena.report.contest import upload_text
from arena.report.for_authors import as_sentence, reworded
from arena.report.private import feedback_page
from arena.site import seasons
from arena.site.drafts import REASONS, copies_key, draft_of, trial_of
from arena.site.owners import (
    deadline_in_words,
    deadline_of,
    is_late,
    owner,
    refuse_if,
    why_closed,
    why_no_code_runs,
)
from arena.site.public import game_page, on_the_ladder, typed_game
from arena.site.rendering import page, root
from arena.site.review import review_of
from arena.site.versions import (
    Version,
    entrant_of,
    files_of_draft,
    grade_in,
    played_by,
    versions_of,
    would_replace_files,
)
from arena.site.visits import Visit, visit
from arena.stats.results import Match
from arena.store.entrants import Reason, StoredEntrant
from arena.store.uploads import FROM_THE_EDITOR, MAX_AN_HOUR, StoredUpload, allowance
from arena.text import fold, listed, printable, shorten

routes = Blueprint("private", __name__, url_prefix="/me/<secret>")

_NO_SUBMISSION = (Reason.MISSING, Reason.REMOVED, Reason.WAITING, Reason.NOT_ACCEPTED)


@routes.get("")
def home(secret: str, problem: str = "") -> str:
    now = visit()
    person = owner(secret)
    id_ = fold(person.id)
    settings = now.settings
    standings = now.ladder
    label = standings.names.get(id_, "")
    playing_files = standings.files.get(id_)
    versions = versions_of(now, person)
    ladder = on_the_ladder(now, label)
    review, habit_addresses = _ladder_review(now, id_, label, ladder["matches"])
    overview = seasons.overview(now)
    counting_hand_in = counting(settings.course.people.hand_ins_of(id_))
    draft = draft_of(now, person)
    return page(
        "own.html",
        settings.name,
        **ladder,
        **trial_of(now, person),
        person=person,
        secret=secret,
        problem=problem,
        settings=settings,
        draft=draft,
        copies_key=copies_key(now, person),
        earlier_drafts=now.store.drafts.earlier(now.season, id_),
        something_plays=bool(playing_files),
        draft_plays=playing_files == files_of_draft(draft),
        would_replace_files=would_replace_files(draft, versions, playing_files),
        closed=why_closed(now, person),
        cannot_try=why_no_code_runs(now, person),
        deadline=deadline_of(now, person),
        deadline_in_words=deadline_in_words,
        is_late=is_late(now, person),
        allowance=allowance([version.upload for version in reversed(versions)]),
        plays=standings.plays.get(id_, ""),
        playing=_version_with_files(versions, playing_files),
        is_replaced=bool(counting_hand_in and counting_hand_in.route is not Route.SITE),
        not_on_the_ladder="" if label else _why_not_on_the_ladder(now, person, versions),
        versions=versions,
        played=played_by(now, person, versions),
        season=overview.season,
        in_season=seasons.row_in_season(overview, settings.course.people.label(person)),
        review=review,
        habit_addresses=habit_addresses,
        players=settings.players,
        most_mb=MAX_UPLOAD_BYTES // 10**6,
        trials=now.site.trials,
        FROM_THE_EDITOR=FROM_THE_EDITOR,
        reworded=reworded,
        as_sentence=as_sentence,
        REASONS=REASONS,
        MAX_AN_HOUR=MAX_AN_HOUR,
        VERSION_GAMES=VERSION_GAMES,
    )


def _ladder_review(
    now: Visit, id_: str, label: str, ladder_matches: list[tuple[int, Match]]
) -> tuple[OwnReview | None, dict[tuple[str, str], str]]:
    """Return what `review_of` does for the person's ladder matches that are still stored."""
    stored_runs = set(now.store.ladders.runs(now.season))  # The standings may be older.
    matches = sorted((run, match.number) for run, match in ladder_matches if run in stored_runs)
    if not matches:
        return None, {}
    key = id_, label, tuple(matches)
    return now.site.reviews.get(key, lambda: review_of(now.history, id_, matches))


def _version_with_files(versions: list[Version], files: str | None) -> Version | None:
    """Return the latest version whose files have this `own_hash`."""
    if not files:
        return None
    return next((version for version in versions if version.files == files), None)


def _why_not_on_the_ladder(now: Visit, person: Person, versions: list[Version]) -> str:
    """Say why the person has no bot on the ladder.

    The ladder may not have seen the latest change yet, so the bots folder is looked at too.
    """
    settings = now.settings
    absence = now.ladder.absent.get(fold(person.id))
    if absence and absence.reason not in _NO_SUBMISSION:
        return as_sentence(f"You are not on the ladder: {absence}")
    if any(
        settings.course.people.owner(path.name) == person
        for path in settings.submissions_dir.glob("*")
    ):
        return "Your bot is handed in. The ladder has not taken it up yet."
    if any(version.upload.state == "accepted" for version in versions):
        return "You are not on the ladder, since the organiser has removed your code."
    return "You have no bot on the ladder yet."


@routes.post("")
def upload(secret: str) -> Any:
    """Take a form's files, or a zip of files from `arena submit`, and answer once it is on disk."""
    now = visit()
    person = owner(secret)
    is_command = request.mimetype == "application/zip"
    form_overhead = 0 if is_command else 1_000_000
    request.max_content_length = MAX_UPLOAD_BYTES + form_overhead
    request.max_form_parts = MAX_FILES
    deadline = deadline_of(now, person)
    if deadline and is_late(now, person):  # `arena submit` has no page that tells when it was.
        abort(403, f"Uploads closed at the deadline, {deadline_in_words(deadline)}.")
    refuse_if(why_closed(now, person))
    if is_command:
        added = _add_upload(now, person, request.args.get("name", "bot"), request.data)
        return _status(now, added), 202
    try:
        name, data = _upload_from_form()
        _add_upload(now, person, name, data)
    except InputError as error:
        status = 429 if isinstance(error, TooMany) else 400
        return home(secret, str(error)), status
    return redirect(secret, 303)


def _add_upload(now: Visit, person: Person, name: str, data: bytes) -> StoredUpload:
    name = shorten(printable(name), 100)
    if name == FROM_THE_EDITOR:  # The upload must not pass for one that was written in the editor.
        name = f'"{name}"'
    return now.store.uploads.add(now.season, fold(person.id), name, data)


@routes.get("/versions/<int:version>")
def version(secret: str, version: int) -> dict[str, Any]:
    now = visit()
    person = owner(secret)
    uploads = now.store.uploads.of(now.season, fold(person.id))
    if not 1 <= version <= len(uploads):
        abort(404, "There is no such version.")
    return _status(now, uploads[version - 1])


@routes.post("/versions/<int:version>")
def choose_main_file(secret: str, version: int) -> Any:
    """Take the answer to which file of a held upload has the bot.

    The same files are then checked as a new version.
    """
    now = visit()
    person = owner(secret)
    main = request.form.get("main", "")
    uploads = now.store.uploads.of(now.season, fold(person.id))
    report = None
    if uploads and uploads[-1].version == version:
        report = now.store.uploads.report(uploads[-1])
    if report:  # If not, the form is an old one, or was sent twice.
        refuse_if(why_closed(now, person))
        if main not in report.choices:
            abort(400, "Choose one of the upload's files.")
        data = with_main(now.store.uploads.data(uploads[-1]), main)
        now.store.uploads.add(now.season, fold(person.id), shorten(main, 100), data)
    return redirect(f"../../{secret}", 303)


@routes.post("/versions/<int:version>/again")
def go_back(secret: str, version: int) -> Any:
    """Hand in an earlier version again. It is checked as a new one, under today's settings."""
    now = visit()
    person = owner(secret)
    refuse_if(why_closed(now, person))
    uploads = now.store.uploads
    data = b""
    for upload in uploads.of(now.season, fold(person.id)):
        if upload.version == version and upload.state in ("accepted", "replaced"):
            data = uploads.data(upload)
            break
    if not data:
        abort(404, "The files of that version are not kept.")
    uploads.add_once(now.season, fold(person.id), f"version {version} again", data)
    return redirect(f"../../../{secret}", 303)


@routes.get("/runs/<int:number>")
def feedback(secret: str, number: int) -> str:
    now = visit()
    person = owner(secret)
    history, view, label, entrant = _own_run(now, person, number)
    grade = grade_in(now, view.run, entrant)

    def make() -> str:
        now.site.own_pages.count(fold(person.id))
        digest = stored_run_digest(view.run, schedule_of(now.store, view.matches))
        content = feedback_of(history, view, person, label, digest)
        content.site = root()
        content.home = f"../../{secret}"
        content.match_file = f"{number}.matches.json"
        if content.review:
            limits = view.run.setup.limits
            content.review.faults = [reworded(fault, limits) for fault in content.review.faults]
        return feedback_page(replace(content, grade=grade))

    key = secret, number, seasons.revision(now), repr(grade), wished.get()
    return now.site.feedback.get(key, make)


@routes.get("/runs/<int:number>.matches.json")
def matches(secret: str, number: int) -> Response:
    now = visit()
    person = owner(secret)
    _, view, _, entrant = _own_run(now, person, number)
    now.site.own_pages.count(fold(person.id))
    schedule = schedule_of(now.store, view.matches)
    text = match_file(view, entrant.key, schedule, stored_run_digest(view.run, schedule))
    return Response(
        text, mimetype="application/json", headers={"Content-Disposition": "attachment"}
    )


def _own_run(
    now: Visit, person: Person, number: int
) -> tuple[History, RunView, str, StoredEntrant]:
    """Return a public run's history and view, and the person's label and entrant in it.

    The address of a run that has been corrected leads on to the correction.
    """
    if present := seasons.corrections(now).get(number):
        ending = request.path.rpartition("/")[2].lstrip("0123456789")
        abort(redirect(f"{present}{ending}"))
    if history_and_run := seasons.public_runs(now).get(number):
        history, run = history_and_run
        view = history.view(run)
        if label_and_entrant := entrant_of(now, view, person):
            label, entrant = label_and_entrant
            return history, view, label, entrant
    raise NotFound("No bot of yours played in such a run.")


@routes.get("/games")
def go_to_game(secret: str) -> Any:
    owner(secret)  # This refuses a link that is not valid.
    return redirect(f"games/{typed_game()}")


@routes.get("/games/<game>")
def game(secret: str, game: str) -> str:
    return game_page(visit(), game, fold(owner(secret).id))


def _upload_from_form() -> tuple[str, bytes]:
    """Return a name for the form's files, and a zip of them."""
    files = []
    for _, sent in request.files.items(multi=True):
        if sent.filename:
            name = re.split(r"[/\\]", sent.filename)[-1] or "file"
            files.append(File.of((name,), sent.read()))
    if not files:
        raise InputError("Choose a file first.")
    if sum(file.size for file in files) > MAX_UPLOAD_BYTES:
        abort(413)
    return listed(file.parts[0] for file in files), zipped(files)


def _status(now: Visit, upload: StoredUpload) -> dict[str, Any]:
    """Return what `arena submit` is told of an upload and its check."""
    report = now.store.uploads.report(upload)
    text = ""
    if report and upload.state != "waiting":
        report.faults = [reworded(fault, now.settings.limits) for fault in report.faults]
        text = upload_text(upload, report)
    if upload.state == "replaced":
        text = f"Version {upload.version} was not checked, since a later one has taken its place."
    return {"version": upload.version, "state": upload.state, "text": text}
