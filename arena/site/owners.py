"""Whose a private link is, and what that person may do now. Its secret is all that says so."""

from datetime import UTC, datetime, time, timedelta

from flask import abort

from arena.config.people import Person
from arena.game.entrant import EntrantId
from arena.site.visits import Visit, visit


def owner(secret: str) -> Person:
    """Someone who has left the roster has no link."""
    settings = visit().settings
    id_ = visit().store.links.owner(visit().season, secret) if settings.roster else None
    if id_ not in settings.people.by_id:
        abort(
            404, "This link is not valid. It may have been replaced: ask the organiser for yours."
        )
    return settings.people.by_id[str(id_)]


def why_no_code_runs(now: Visit, person: Person) -> str:
    settings = now.settings
    if not settings.isolation.is_sandbox:
        return "Uploads are closed until the organiser sets `isolation: sandbox` or `wasm`."
    if settings.disqualified and EntrantId.of(person.name, person.id) in now.history.disqualified:
        return "Uploads are closed to you, since you are disqualified."
    return ""


def why_closed(now: Visit, person: Person) -> str:
    """Why nothing can be handed in."""
    deadline = person.deadline or now.settings.deadline
    is_late = deadline and datetime.now(UTC) > deadline
    late = f"Uploads closed at the deadline, {deadline_of(now, person)}." if is_late else ""
    return why_no_code_runs(now, person) or late


def refuse_if(why: str) -> None:
    if why:
        abort(403, why)


def deadline_of(now: Visit, person: Person) -> str:
    """Midnight is given as the end of a day, which nobody can misread."""
    deadline = person.deadline or now.settings.deadline
    if deadline and deadline.time() == time():
        return f"{deadline - timedelta(days=1):%Y-%m-%d} 24:00 {deadline:%Z}"
    return f"{deadline:%Y-%m-%d %H:%M %Z}" if deadline else ""
