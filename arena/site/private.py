"""A person's private page, and uploading to it."""

import re
from dataclasses import replace
from typing import Any

from flask import Blueprint, Response, abort, redirect, request
from werkzeug.exceptions import NotFound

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
from arena.history.digests import digest_of, schedule_of
from arena.history.view import RunView
from arena.language import wished
from arena.report.contest import upload_text
from arena.report.for_authors import reworded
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
from arena.store.entrants import Reason, StoredEntrant
from arena.store.uploads import FROM_THE_EDITOR, MAX_AN_HOUR, StoredUpload, allowance
from arena.text import fold, listed, printable, shorten

routes = Blueprint("private", __name__, url_prefix="/me/<secret>")

_NO_SUBMISSION = (Reason.MISSING, Reason.REMOVED, Reason.WAITING, Reason.NOT_ACCEPTED)


@routes.get("")
def home(secret: str, problem: str = "") -> str:
    now, person = visit(), owner(secret)
    id_, standings, settings = fold(person.id), now.ladder, now.settings
    label, versions = standings.names.get(id_, ""), versions_of(now, person)
    ladder = on_the_ladder(now, label)
    stored = set(now.store.ladders.runs(now.season))  # The standings may be older.
    matches = sorted((run, match.number) for run, match in ladder["matches"] if run in stored)
    review, addresses = None, dict[tuple[str, str], str]()
    if matches:
        key = id_, label, tuple(matches)
        review, addresses = now.site.reviews.get(key, lambda: review_of(now.history, id_, matches))
    season, counts = seasons.overview(now).season, counting(settings.course.people.hand_ins_of(id_))
    own_label, files = settings.course.people.label(person), standings.files.get(id_)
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
        something_plays=bool(files),
        draft_plays=files == files_of_draft(draft),
        would_replace_files=would_replace_files(draft, versions, files),
        closed=why_closed(now, person),
        cannot_try=why_no_code_runs(now, person),
        deadline=deadline_of(now, person),
        deadline_in_words=deadline_in_words,
        is_late=is_late(now, person),
        allowance=allowance([each.upload for each in reversed(versions)]),
        plays=standings.plays.get(id_, ""),
        playing=next((each for each in versions if files and each.files == files), None),
        is_replaced=bool(counts and counts.route is not Route.SITE),
        not_on_the_ladder="" if label else _why_not_on_the_ladder(now, person, versions),
        versions=versions,
        played=played_by(now, person, versions),
        season=season,
        in_season=season and next((row for row in season.standings if row.bot == own_label), None),
        review=review,
        habit_addresses=addresses,
        players=settings.players,
        most_mb=MAX_UPLOAD_BYTES // 10**6,
        trials=now.site.trials,
        FROM_THE_EDITOR=FROM_THE_EDITOR,
        reworded=reworded,
        REASONS=REASONS,
        MAX_AN_HOUR=MAX_AN_HOUR,
        VERSION_GAMES=VERSION_GAMES,
    )


def _why_not_on_the_ladder(now: Visit, person: Person, versions: list[Version]) -> str:
    """The ladder may not have seen the latest change yet, so the bots folder is asked too."""
    absence, settings = now.ladder.absent.get(fold(person.id)), now.settings
    if absence and absence.reason not in _NO_SUBMISSION:
        return f"You are not on the ladder: {str(absence).rstrip('.')}."
    if any(
        settings.course.people.owner(each.name) == person
        for each in settings.submissions_dir.glob("*")
    ):
        return "Your bot is handed in. The ladder has not taken it up yet."
    if any(each.upload.state == "accepted" for each in versions):
        return "You are not on the ladder, since the organiser has removed your code."
    return "You have no bot on the ladder yet."


@routes.post("")
def upload(secret: str) -> Any:
    """A form's files, or from `arena submit` a zip of them. It answers once they are on disk."""
    now, person = visit(), owner(secret)
    is_command = request.mimetype == "application/zip"
    request.max_content_length = MAX_UPLOAD_BYTES + 1_000_000 * (not is_command)
    request.max_form_parts = MAX_FILES
    deadline = deadline_of(now, person)
    if deadline and is_late(now, person):  # `arena submit` has no page that tells when it was.
        abort(403, f"Uploads closed at the deadline, {deadline_in_words(deadline)}.")
    refuse_if(why_closed(now, person))
    try:
        name, data = (request.args.get("name", "bot"), request.data) if is_command else _from_form()
        name = shorten(printable(name), 100)
        name = f'"{name}"' if name == FROM_THE_EDITOR else name
        added = now.store.uploads.add(now.season, fold(person.id), name, data)
    except InputError as error:
        if is_command:
            raise
        return home(secret, str(error)), 429 if isinstance(error, TooMany) else 400
    return (_status(now, added), 202) if is_command else redirect(secret, 303)


@routes.get("/versions/<int:version>")
def version(secret: str, version: int) -> dict[str, Any]:
    now, person = visit(), owner(secret)
    uploads = now.store.uploads.of(now.season, fold(person.id))
    if not 1 <= version <= len(uploads):
        abort(404, "There is no such version.")
    return _status(now, uploads[version - 1])


@routes.post("/versions/<int:version>")
def answer(secret: str, version: int) -> Any:
    """Which file of a held upload has the bot. The same files are then checked as a new version."""
    now, person, main = visit(), owner(secret), request.form.get("main", "")
    last = now.store.uploads.of(now.season, fold(person.id))[-1:]
    report = now.store.uploads.report(last[0]) if last and last[0].version == version else None
    if report:  # If not, the form is an old one, or was sent twice.
        refuse_if(why_closed(now, person))
        if main not in report.choices:
            abort(400, "Choose one of the upload's files.")
        data = with_main(now.store.uploads.data(last[0]), main)
        now.store.uploads.add(now.season, fold(person.id), shorten(main, 100), data)
    return redirect(f"../../{secret}", 303)


@routes.post("/versions/<int:version>/again")
def go_back(secret: str, version: int) -> Any:
    """Its files are checked as a new version, under today's settings."""
    now, person = visit(), owner(secret)
    refuse_if(why_closed(now, person))
    uploads = now.store.uploads
    own = (
        e
        for e in uploads.of(now.season, fold(person.id))
        if e.version == version and e.state in ("accepted", "replaced")
    )
    data = next(map(uploads.data, own), b"")
    if not data:
        abort(404, "The files of that version are not kept.")
    uploads.add_once(now.season, fold(person.id), f"version {version} again", data)
    return redirect(f"../../../{secret}", 303)


@routes.get("/runs/<int:number>")
def feedback(secret: str, number: int) -> str:
    now, person = visit(), owner(secret)
    history, view, label, own = _own_run(now, person, number)
    grade = grade_in(now, view.run, own)

    def make() -> str:
        now.site.own_pages.count(fold(person.id))
        digest = digest_of(view.run, schedule_of(now.store, view.matches))
        found = feedback_of(history, view, person, label, digest)
        found.site, found.home, found.match_file = (
            root(),
            f"../../{secret}",
            f"{number}.matches.json",
        )
        if found.review:
            limits = view.run.setup.limits
            found.review.faults = [reworded(fault, limits) for fault in found.review.faults]
        return feedback_page(replace(found, grade=grade))

    key = secret, number, seasons.revision(now), repr(grade), wished.get()
    return now.site.feedback.get(key, make)


@routes.get("/runs/<int:number>.matches.json")
def matches(secret: str, number: int) -> Response:
    now, person = visit(), owner(secret)
    _, view, _, own = _own_run(now, person, number)
    now.site.own_pages.count(fold(person.id))
    schedule = schedule_of(now.store, view.matches)
    text = match_file(view, own.key, schedule, digest_of(view.run, schedule))
    return Response(
        text, mimetype="application/json", headers={"Content-Disposition": "attachment"}
    )


def _own_run(
    now: Visit, person: Person, number: int
) -> tuple[History, RunView, str, StoredEntrant]:
    if found := seasons.public_runs(now).get(number):
        view = found[0].view(found[1])
        if own := entrant_of(now, view, person):
            return found[0], view, *own
    raise NotFound("No bot of yours played in such a run.")


@routes.get("/games")
def go_to_game(secret: str) -> Any:
    owner(secret)
    return redirect(f"games/{typed_game()}")


@routes.get("/games/<game>")
def game(secret: str, game: str) -> str:
    return game_page(visit(), game, fold(owner(secret).id))


def _from_form() -> tuple[str, bytes]:
    sent = [each for _, each in request.files.items(multi=True)]
    files = [
        File.of((re.split(r"[/\\]", each.filename)[-1] or "file",), each.read())
        for each in sent
        if each.filename
    ]
    if not files:
        raise InputError("Choose a file first.")
    if sum(file.size for file in files) > MAX_UPLOAD_BYTES:
        abort(413)
    return listed(file.parts[0] for file in files), zipped(files)


def _status(now: Visit, upload: StoredUpload) -> dict[str, Any]:
    report = now.store.uploads.report(upload)
    text = ""
    if report:
        report.faults = [reworded(fault, now.settings.limits) for fault in report.faults]
        text = upload_text(upload, report)
    if upload.state == "replaced":
        text = f"Version {upload.version} was not checked, since a later one has taken its place."
    return {"version": upload.version, "state": upload.state, "text": text}
