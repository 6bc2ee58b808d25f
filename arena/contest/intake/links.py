"""This module gives people their private links to the site."""

from collections.abc import Sequence

from arena.config.settings import Settings
from arena.contest.intake.addresses import (
    checked_address,
    host_of,
    is_loopback,
    warn_of_unencrypted_links,
)
from arena.errors import InputError
from arena.history.file_seasons import enter_season
from arena.store.store import Store
from arena.text import fold, suggest

_LOOPBACK = "http://127.0.0.1:8000"


def links_of(settings: Settings, url: str | None, replace: Sequence[str]) -> list[dict[str, str]]:
    """Return a row with each person's link. Only the people to `replace` get new links.

    Without a `url`, the links have the address that was last given.
    """
    people = settings.course.people
    site = checked_address(url, "--url") if url else ""
    if not settings.course.roster:
        raise InputError("Links are for people, so the tournament file needs a `roster`.")
    replaced = set()
    for text in replace:
        person = people.named(text)
        if person is None:
            known = [each for p in people.by_id.values() for each in (p.id, p.name)]
            raise InputError(
                f"Nobody on the roster has the id or name '{text}'.{suggest(text, known)}"
            )
        replaced.add(fold(person.id))
    with Store(settings.store_path, create=True) as store:
        season = enter_season(settings, store, with_links=True)
        secrets = store.links.secrets(season, people.by_id, replaced)
        if site:
            store.links.add_address(season, host_of(site), site)
        site = store.links.last_address(season) or _LOOPBACK
    if site.lower().startswith("http://") and not is_loopback(host_of(site)):
        warn_of_unencrypted_links()
    return [
        {"id": person.id, "name": person.name, "link": f"{site}/me/{secrets[id_]}"}
        for id_, person in people.by_id.items()
    ]
