"""People's private links to the site."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from arena.config.spec import Settings
from arena.errors import InputError
from arena.store.store import Store
from arena.text import fold, suggest


def links_of(settings: Settings, url: str, replace: Sequence[str]) -> list[dict[str, str]]:
    """A row for each person. The links stay the same, but for those of the people to `replace`."""
    people, site = settings.people, checked_address(url, "--url")
    if not settings.roster:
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
        secrets = store.links.secrets(settings.stem, people.by_id, replaced)
    return [
        {"id": person.id, "name": person.name, "link": f"{site}/me/{secrets[id_]}"}
        for id_, person in people.by_id.items()
    ]


def checked_address(url: str, flag: str) -> str:
    """Without a last slash. The error does not repeat it, since it may be a private link."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or any(mark in url for mark in "?# ") or not url.isprintable():
        raise InputError(f"{flag} must be an address that begins with https:// or http://.")
    return url
