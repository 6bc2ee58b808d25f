"""What all the site's requests share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast

from flask import current_app, g

from arena.config.course.people import key_of
from arena.course.history import History
from arena.language import _
from arena.site.guards import RateLimit
from arena.site.ladder.watching import WatchedFile
from arena.store.ladders import LadderStandings
from arena.store.store import Store
from arena.text import from_file_name, slug

Made = TypeVar("Made")


class Recent:
    """Keeps the latest few results. What many ask for at once is made once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._made = OrderedDict[Hashable, Any]()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Return the result that is kept under this key. If there is none, make it and keep it."""
        with suppress(KeyError):
            return cast(Made, self._made[key])
        with self._lock:
            if key not in self._made:
                self._made[key] = make()
            if len(self._made) > self._size:
                self._made.popitem(last=False)
            return cast(Made, self._made[key])


class Site:
    """What lasts from one request to the next: the tournament file, caches and rate limits."""

    def __init__(self, watched: WatchedFile, hosts: Collection[str], is_on_a_network: bool) -> None:
        """The site answers to `hosts`, to loopback and to the hosts of its private links.

        If it `is_on_a_network`, it also answers to IP addresses and to a local network's names.
        """
        self.watched = watched
        self.hosts = hosts
        self.is_on_a_network = is_on_a_network

        # These serve the public pages.
        self.ladders = Recent(2)
        self.ladder_pages = Recent(4)
        self.seasons = Recent(2)
        self.run_pages = Recent(20)
        self.public_runs = Recent(2)
        self.corrections = Recent(2)
        self.corrected_matches = Recent(20)
        self.addresses = Recent(2)
        self.ids = Recent(8)
        self.bot_pages = Recent(200)
        self.uncached_pages = RateLimit(30, 60, lambda: "editions' pages a minute")

        # These serve the games, the score pads and the rules.
        self.sheets = Recent(20)
        self.endings = Recent(50)
        self.new_games = RateLimit(60, 600, lambda: _("new games in ten minutes"))
        self.moves = RateLimit(1200, 60, lambda: _("moves a minute"))
        self.advice = RateLimit(120, 60, lambda: _("requests for advice a minute"))

        # These serve the private pages.
        self.reviews = Recent(200)
        self.reports = Recent(5000)
        self.feedback = Recent(20)
        self.saves = RateLimit(240, 60, lambda: "saves a minute")
        self.trials = RateLimit(60, 600, lambda: "tries in ten minutes")
        self.own_pages = RateLimit(20, 60, lambda: "feedback pages and files of matches a minute")


class Visit:
    """One request's view of the site. It has the store open until the request ends."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.settings, self.edits = site.watched.latest()
        self.store = Store(self.settings.store_path)
        self.season = site.watched.season
        self.revision = self.store.ladders.revision(self.season)

    @property
    def ladder(self) -> LadderStandings:
        return self.site.ladders.get(
            self.revision, lambda: self.store.ladders.standings(self.season)
        )

    @cached_property
    def history(self) -> History:
        return History(self.store, self.season, self.settings, bool(self.settings.course.roster))

    @property
    def addresses(self) -> dict[str, str]:
        """Return the last part of each ladder bot's address, by the bot's label.

        The address of a person's bot does not give away the person's id.
        """
        return self.site.addresses.get(self.revision, self._addresses)

    def _addresses(self) -> dict[str, str]:
        ladder = self.ladder
        secret = self.store.secret
        people = {name: key_of(id_, secret) for id_, name in ladder.names.items()}
        names = (*(row.bot for row in ladder.standings), *ladder.waiting)
        others = {name: from_file_name(slug(name)) for name in names if name not in people}
        return others | people


def visit() -> Visit:
    """Return the visit of the current request. The first call opens it."""
    if "visit" not in g:
        g.visit = Visit(current_app.extensions["site"])
    return cast(Visit, g.visit)


def end_visit(error: BaseException | None) -> None:
    if "visit" in g:
        g.visit.store.close()
