"""A person's private page, and uploading to it. The link's secret is all that says whose it is."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Any

from flask import Blueprint, abort, redirect, request

from arena.catalog.people import Person
from arena.config.attendance import MISSING
from arena.contest.files import MAX_FILES, MAX_UPLOAD_BYTES, File, zipped
from arena.errors import InputError, TooMany
from arena.game.limits import Isolation
from arena.report.contest import upload_text
from arena.store.uploads import Upload
from arena.text import fold, listed, printable, shorten
from arena.web.public import game_page, on_the_ladder
from arena.web.rendering import page
from arena.web.review import review_of
from arena.web.site import Visit, visit

routes = Blueprint("private", __name__, url_prefix="/me/<secret>")

SHOWN_VERSIONS = 30


@routes.get("")
def home(secret: str, problem: str = "") -> str:
    now, person = visit(), _owner(secret)
    id_, board = fold(person.id), now.board
    uploads = now.store.uploads.of(now.settings.stem, id_)
    label = board.names.get(id_, "")
    ladder = on_the_ladder(now, label)
    matches = sorted((run, match.number) for run, match in ladder["matches"])
    imported = now.settings.people.imported.get(id_)
    review, addresses = None, dict[tuple[str, str], str]()
    if matches:
        key = id_, label, tuple(matches)
        review, addresses = now.site.reviews.get(
            key, lambda: review_of(now.store, id_, label, matches)
        )
    return page(
        "own.html",
        now.settings.name,
        **ladder,
        person=person,
        secret=secret,
        problem=problem,
        closed=_why_closed(now, person),
        deadline=now.settings.deadline and _in_words(now.settings.deadline),
        is_replaced=bool(imported and not imported.uploaded),
        absent="" if board.absent.get(id_) == MISSING else board.absent.get(id_, ""),
        versions=[
            (each, now.store.uploads.report(each)) for each in uploads[::-1][:SHOWN_VERSIONS]
        ],
        accepted=next((each for each in reversed(uploads) if each.state == "accepted"), None),
        review=review,
        habit_addresses=addresses,
        players=now.settings.players,
        most_mb=MAX_UPLOAD_BYTES // 10**6,
    )


@routes.post("")
def upload(secret: str) -> Any:
    """A form's files, or from `arena submit` a zip of them. It answers once they are on disk."""
    now, person = visit(), _owner(secret)
    is_command = request.mimetype == "application/zip"
    request.max_content_length = MAX_UPLOAD_BYTES + 1_000_000 * (not is_command)
    request.max_form_parts = MAX_FILES
    closed = _why_closed(now, person)
    if closed:
        abort(403, closed)
    try:
        name, data = (request.args.get("name", "bot"), request.data) if is_command else _from_form()
        name = shorten(printable(name), 100)
        added = now.store.uploads.add(now.settings.stem, fold(person.id), name, data)
    except InputError as error:
        if is_command:
            raise
        return home(secret, str(error)), 429 if isinstance(error, TooMany) else 400
    return (_status(now, added), 202) if is_command else redirect(secret, 303)


@routes.get("/versions/<int:version>")
def version(secret: str, version: int) -> dict[str, Any]:
    now, person = visit(), _owner(secret)
    uploads = now.store.uploads.of(now.settings.stem, fold(person.id))
    if not 1 <= version <= len(uploads):
        abort(404, "There is no such version.")
    return _status(now, uploads[version - 1])


@routes.get("/games/<game>")
def game(secret: str, game: str) -> str:
    return game_page(visit(), game, fold(_owner(secret).id))


def _owner(secret: str) -> Person:
    """Someone who has left the roster has no link."""
    settings = visit().settings
    id_ = visit().store.links.owner(settings.stem, secret) if settings.roster else None
    if id_ not in settings.people.by_id:
        abort(
            404, "This link is not valid. It may have been replaced: ask the organiser for yours."
        )
    return settings.people.by_id[str(id_)]


def _why_closed(now: Visit, person: Person) -> str:
    settings = now.settings
    if settings.isolation is not Isolation.SANDBOX:
        return "Uploads are closed until the organiser sets `isolation: sandbox`."
    if person in map(settings.people.named, settings.disqualified):
        return "Uploads are closed to you, since you are disqualified."
    if settings.deadline and datetime.now(UTC) > settings.deadline:
        return f"Uploads closed at the deadline, {_in_words(settings.deadline)}."
    return ""


def _in_words(deadline: datetime) -> str:
    """Midnight is given as the end of a day, which nobody can misread."""
    if deadline.time() == time():
        return f"{deadline - timedelta(days=1):%Y-%m-%d} 24:00 {deadline:%Z}"
    return f"{deadline:%Y-%m-%d %H:%M %Z}"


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


def _status(now: Visit, upload: Upload) -> dict[str, Any]:
    report = now.store.uploads.report(upload)
    text = upload_text(upload, report) if report else ""
    return {"version": upload.version, "state": upload.state, "text": text}
