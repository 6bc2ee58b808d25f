"""Whose a private link is, and what that person may do now. Its secret is all that says so."""

from datetime import UTC, datetime, time, timedelta

from flask import abort

from arena.config.course.people import Person
from arena.game.entrant import EntrantId
from arena.site.visits import Visit, visit


def owner(secret: str) -> Person:
    """Return the person whose link has this secret. Someone who has left the roster has no link."""
    settings = visit().settings
    id_ = visit().store.links.owner(visit().season, secret) if settings.course.roster else None
    if id_ not in settings.course.people.by_id:
        abort(
            404, "This link is not valid. It may have been replaced: ask the organiser for yours."
        )
    return settings.course.people.by_id[str(id_)]


def why_no_code_runs(now: Visit, person: Person) -> str:
    """Say why none of the person's code can be run, or return nothing if it can."""
    settings = now.settings
    if not settings.isolation.is_sandbox:
        return "Uploads are closed until the organiser has set the site up to run your code."
    if (
        settings.course.disqualified
        and EntrantId.of(person.name, person.id) in now.history.disqualified
    ):
        return "Uploads are closed to you, since you are disqualified."
    return ""


def why_closed(now: Visit, person: Person) -> str:
    """Say why nothing can be handed in, or return nothing if something can."""
    if why := why_no_code_runs(now, person):
        return why
    return "Uploads closed at the deadline." if is_late(now, person) else ""


def refuse_if(why: str) -> None:
    if why:
        abort(403, why)


def deadline_of(now: Visit, person: Person) -> datetime | None:
    return person.deadline or now.settings.course.deadline


def is_late(now: Visit, person: Person) -> bool:
    deadline = deadline_of(now, person)
    return deadline is not None and datetime.now(UTC) > deadline


def deadline_in_words(deadline: datetime) -> str:
    """Write a deadline in its own time zone, for a reader whose zone is not known.

    Midnight is given as the end of a day, which nobody can misread.
    """
    if deadline.time() == time():
        return f"{deadline - timedelta(days=1):%Y-%m-%d} 24:00 {deadline:%Z}"
    return f"{deadline:%Y-%m-%d %H:%M %Z}"
