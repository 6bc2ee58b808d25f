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
        self._size, self._made = size, OrderedDict[Hashable, Any]()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Made]) -> Made:
        with suppress(KeyError):
            return cast(Made, self._made[key])
        with self._lock:
            if key not in self._made:
                self._made[key] = make()
            if len(self._made) > self._size:
                self._made.popitem(last=False)
            return cast(Made, self._made[key])


class Site:
    def __init__(self, watched: WatchedFile, hosts: Collection[str] | None) -> None:
        """It answers to `hosts`, to loopback and to those of its links; with None, to any."""
        self.watched, self.hosts = watched, hosts
        self.ladders, self.ladder_pages, self.seasons = Recent(2), Recent(4), Recent(2)
        self.run_pages, self.reviews, self.public_runs = Recent(20), Recent(200), Recent(2)
        self.addresses, self.ids, self.bot_pages = Recent(2), Recent(8), Recent(200)
        self.new_games = RateLimit(60, 600, lambda: _("new games in ten minutes"))
        self.moves = RateLimit(1200, 60, lambda: _("moves a minute"))
        self.advice = RateLimit(120, 60, lambda: _("requests for advice a minute"))
        self.uncached_pages = RateLimit(30, 60, lambda: "editions' pages a minute")
        self.reports, self.feedback = Recent(5000), Recent(20)
        self.sheets, self.endings = Recent(20), Recent(50)
        self.saves = RateLimit(240, 60, lambda: "saves a minute")
        self.trials = RateLimit(60, 600, lambda: "tries in ten minutes")
        self.own_pages = RateLimit(20, 60, lambda: "feedback pages and files of matches a minute")


class Visit:
    """One request's view of the site. It has the store open until the request ends."""

    def __init__(self, site: Site) -> None:
        self.site, (self.settings, self.edits) = site, site.watched.latest()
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
        """By label, how the address of each bot on the ladder ends. A person's tells no id."""
        return self.site.addresses.get(self.revision, self._addresses)

    def _addresses(self) -> dict[str, str]:
        ladder, secret = self.ladder, self.store.secret
        people = {name: key_of(id_, secret) for id_, name in ladder.names.items()}
        names = (*(row.bot for row in ladder.standings), *ladder.waiting)
        return {name: from_file_name(slug(name)) for name in names if name not in people} | people


def visit() -> Visit:
    if "visit" not in g:
        g.visit = Visit(current_app.extensions["site"])
    return cast(Visit, g.visit)


def end_visit(error: BaseException | None) -> None:
    if "visit" in g:
        g.visit.store.close()
