"""The editor of a private page: saving the draft, trying it and handing it in."""

from io import BytesIO
from typing import Any
from zipfile import ZipFile

from flask import Blueprint, abort, redirect, request
from werkzeug.exceptions import NotFound

from arena.config.people import Person
from arena.contest.intake.archives import zipped
from arena.contest.intake.files import File
from arena.contest.results.trying import DRAFT
from arena.entrants.starter import first_bot
from arena.site.owners import owner, refuse_if, why_closed, why_no_code_runs
from arena.site.rendering import page
from arena.site.visits import Visit, visit
from arena.store.drafts import Draft
from arena.text import fold

routes = Blueprint("drafts", __name__, url_prefix="/me/<secret>")

MAX_CHARACTERS = 100_000
FROM_THE_EDITOR = "from the editor"
"""The name of such a version. It was a draft, so the link's holder could read it already."""
_STALE = "Your draft has been changed in another tab or on another device, so this was not saved."


def draft_of(now: Visit, person: Person) -> Draft:
    return now.store.drafts.of(now.season, fold(person.id)) or Draft(0, first_bot("MyBot"))


def trial_of(now: Visit, person: Person) -> dict[str, Any]:
    """What trial.html shows."""
    trial, tried = now.store.drafts.last_trial(now.season, fold(person.id))
    waiting = now.store.drafts.waiting(now.season) if trial and not tried else []
    return {
        "trial": trial,
        "tried": tried,
        "ahead": waiting.index(trial) if trial in waiting else 0,
    }


@routes.post("/draft")
def save(secret: str) -> Any:
    """It is saved first, whatever else is to be done with it."""
    now, person = visit(), owner(secret)
    request.max_content_length = request.max_form_memory_size = 12 * MAX_CHARACTERS
    id_, code = fold(person.id), request.form["code"].replace("\r\n", "\n").replace("\0", "")
    if len(code) > MAX_CHARACTERS:
        abort(413)
    now.site.saves.count(id_)
    draft = now.store.drafts.save(
        now.season, id_, Draft(request.form.get("revision", -1, int), code)
    )
    if draft is None:
        abort(409, _STALE)
    action = request.form.get("do")
    if action == "try":
        refuse_if(why_no_code_runs(now, person))
        now.site.trials.count(id_)
        now.store.drafts.add_trial(now.season, id_, draft)
    elif action == "hand in":
        refuse_if(why_closed(now, person))
        now.store.uploads.add(
            now.season, id_, FROM_THE_EDITOR, zipped([File.of((DRAFT,), code.encode())])
        )
    if request.accept_mimetypes.best == "application/json":
        return {"revision": draft.revision}
    return redirect(f"../{secret}", 303)


@routes.get("/versions/<int:version>/code")
def code(secret: str, version: int) -> dict[str, str]:
    uploads = visit().store.uploads
    for upload in uploads.of(visit().season, fold(owner(secret).id)):
        is_wanted = (upload.version, upload.name) == (version, FROM_THE_EDITOR)
        if is_wanted and (data := uploads.data(upload)):
            return {"code": ZipFile(BytesIO(data)).read(DRAFT).decode()}
    raise NotFound("Only a version that was written here can be opened.")


@routes.get("/trial")
def trial(secret: str) -> str:
    """The part of the page that shows it, for asking often."""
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
