"""The editor of a private page: saving the draft, trying it and handing it in."""

from io import BytesIO
from typing import Any
from zipfile import ZipFile

from flask import Blueprint, abort, redirect, request
from werkzeug.exceptions import Conflict, HTTPException, NotFound

from arena.config.course.people import Person
from arena.contest.intake.archives import zipped
from arena.contest.intake.files import File
from arena.contest.results.trying import DRAFT
from arena.entrants.starter import first_bot
from arena.errors import TooMany
from arena.game.dice import one_way
from arena.site.owners import owner, refuse_if, why_closed, why_no_code_runs
from arena.site.rendering import page
from arena.site.visits import Visit, visit
from arena.store.drafts import Draft, RequestReceipt
from arena.store.uploads import FROM_THE_EDITOR
from arena.text import fold

routes = Blueprint("drafts", __name__, url_prefix="/me/<secret>")

MAX_CHARACTERS = 100_000
REASONS = {
    "conflict": "Not chosen when two texts differed",
    "replaced": "Your draft before you opened other code",
    "unsaved": "Left unsaved in another tab",
}
"""This maps each reason for setting a text aside as an earlier draft to its heading on the page."""

_MAX_FORM_BYTES = 12 * MAX_CHARACTERS + 1000
"""A character takes up to four bytes, and a form may spell each byte with three."""
_MAX_NUMBER = 2**53
_NUMBER = f"<int(max={_MAX_NUMBER}):number>"
_STALE = "Your draft has been changed in another tab or on another device, so this was not saved."
_OVERTAKEN = (
    "Version {} was handed in meanwhile. Hand in again if this draft should take its place."
)


def draft_of(now: Visit, person: Person) -> Draft:
    """Return the person's saved draft, or else the bot that everyone starts from."""
    return now.store.drafts.of(now.season, fold(person.id)) or Draft(0, first_bot("MyBot"))


def copies_key(now: Visit, person: Person) -> str:
    """Return the name under which a browser keeps this person's unsaved text.

    Only the person's own page holds it, and it tells neither the link nor who the person is.
    """
    return one_way("copies", now.store.secret, now.season, fold(person.id)).hex()


def trial_of(now: Visit, person: Person) -> dict[str, Any]:
    """Return the values for trial.html: the last trial, its result and its place in the queue."""
    trial, tried = now.store.drafts.last_trial(now.season, fold(person.id))
    waiting = now.store.drafts.waiting(now.season) if trial and not tried else []
    return {
        "trial": trial,
        "tried": tried,
        "ahead": waiting.index(trial) if trial in waiting else 0,
    }


@routes.post("/draft")
def save(secret: str) -> Any:
    """Save the draft, and then try it or hand it in if the form says so.

    The editor repeats a request until it gets an answer, so one that has a receipt is not carried
    out again. See saving.js for what the answers mean.
    """
    now = visit()
    person = owner(secret)
    id_ = fold(person.id)
    drafts = now.store.drafts
    code = _sent_code()
    sent = Draft(request.form.get("revision", -1, int), code)
    receipt = _sent_receipt()
    now.site.saves.count(id_)
    with now.store.transaction():
        if receipt and drafts.has_receipt(now.season, id_, receipt):
            return _confirmation(now, person, sent, secret)
        saved = drafts.save(now.season, id_, sent)
        if saved is None:
            return _refusal(Conflict(_STALE), {"draft": draft_of(now, person)._asdict()})
        try:
            _try_or_hand_in(now, person, saved)
        except (HTTPException, TooMany) as error:
            refused = error
        else:
            if receipt:
                drafts.add_receipt(now.season, id_, receipt)
            return _confirmation(now, person, sent, secret)
        details = {"revision": saved.revision, "version": _latest_version(now, person)}
    return _refusal(refused, details)


def _sent_code() -> str:
    request.max_content_length = _MAX_FORM_BYTES
    request.max_form_memory_size = _MAX_FORM_BYTES
    code = request.form["code"].replace("\r\n", "\n").replace("\0", "")
    if len(code) > MAX_CHARACTERS:
        abort(413)
    return code


def _sent_receipt() -> RequestReceipt | None:
    """Return the request's receipt. A form that is sent without the editor's script has none."""
    if "sender" not in request.form:
        return None
    receipt = RequestReceipt(request.form["sender"], request.form.get("number", 0, int))
    if len(receipt.sender) > 64 or not 0 < receipt.number < _MAX_NUMBER:
        abort(400, "This request was not made by the editor.")
    return receipt


def _try_or_hand_in(now: Visit, person: Person, draft: Draft) -> None:
    id_ = fold(person.id)
    action = request.form.get("do")
    if action == "try":
        refuse_if(why_no_code_runs(now, person))
        now.site.trials.count(id_)
        now.store.drafts.add_trial(now.season, id_, draft)
    elif action == "hand in":
        refuse_if(why_closed(now, person))
        # A hand-in can arrive long after its click. It must not replace a version made since.
        latest = _latest_version(now, person)
        if latest > request.form.get("after", latest, int):
            abort(409, _OVERTAKEN.format(latest))
        files = zipped([File.of((DRAFT,), draft.code.encode())])
        now.store.uploads.add_once(now.season, id_, FROM_THE_EDITOR, files)


def _latest_version(now: Visit, person: Person) -> int:
    return len(now.store.uploads.of(now.season, fold(person.id)))


def _confirmation(now: Visit, person: Person, sent: Draft, secret: str) -> Any:
    """Answer a request that has been carried out, now or earlier.

    If the draft has changed since then, the sender is left at its old revision. So it cannot save
    over a change that it has not seen.
    """
    if not _wants_json():
        return redirect(f"../{secret}", 303)
    draft = draft_of(now, person)
    answer = {"revision": draft.revision if draft.code == sent.code else sent.revision}
    if request.form.get("do") == "hand in":
        answer["version"] = _latest_version(now, person)
    return answer


def _refusal(error: HTTPException | TooMany, details: dict[str, Any]) -> Any:
    """Refuse a request. The editor's script is also told what has become of the draft."""
    if not _wants_json():
        raise error
    if isinstance(error, TooMany):
        return details | {"error": str(error)}, 429
    return details | {"error": error.description}, error.code


def _wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"


@routes.post("/earlier")
def set_aside(secret: str) -> dict[str, bool]:
    """Keep a text as an earlier draft. One that holds nothing of the person's own is not kept."""
    now = visit()
    id_ = fold(owner(secret).id)
    code = _sent_code()
    reason = request.form["reason"]
    if reason not in REASONS:
        abort(400, "This request was not made by the editor.")
    now.site.saves.count(id_)
    try:
        if code.strip() and code != first_bot("MyBot"):
            now.store.drafts.set_aside(now.season, id_, code, reason)
    except TooMany as error:
        abort(409, str(error))  # Waiting would not help, as it does after a 429.
    return {"kept": True}


@routes.get(f"/earlier/{_NUMBER}/code")
def earlier_code(secret: str, number: int) -> dict[str, str]:
    now = visit()
    code = now.store.drafts.earlier_code(now.season, fold(owner(secret).id), number)
    if code is None:
        abort(404, "There is no such earlier draft.")
    return {"code": code}


@routes.post(f"/earlier/{_NUMBER}/drop")
def drop_earlier(secret: str, number: int) -> Any:
    now = visit()
    now.store.drafts.drop_earlier(now.season, fold(owner(secret).id), number)
    return redirect(f"../../../{secret}", 303)


@routes.get("/versions/<int:version>/code")
def code(secret: str, version: int) -> dict[str, str]:
    """Return the code of a version that was written in the editor."""
    uploads = visit().store.uploads
    for upload in uploads.of(visit().season, fold(owner(secret).id)):
        is_wanted = upload.version == version and upload.name == FROM_THE_EDITOR
        if is_wanted and (data := uploads.data(upload)):
            return {"code": ZipFile(BytesIO(data)).read(DRAFT).decode()}
    raise NotFound("Only a version that was written here can be opened.")


@routes.get("/trial")
def trial(secret: str) -> str:
    """Return only the part of the page that shows the trial, since the editor asks for it often."""
    return page("trial.html", "", secret=secret, **trial_of(visit(), owner(secret)))


@routes.get("/trial/game")
def game(secret: str) -> str:
    now = visit()
    tried = trial_of(now, owner(secret))["tried"]
    if not (tried and tried.game):
        abort(404, "There is no game to show. Try your draft first.")
    return page(
        "trial_game.html",
        now.settings.name,
        games=[tried.game],
        secret=secret,
        first_throw=tried.throw,
    )
