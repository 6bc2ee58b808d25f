"""What all the site's requests share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar, cast

from flask import current_app, g

from arena.config.spec import Settings
from arena.errors import InputError
from arena.ladder.watching import WatchedFile
from arena.store.ladders import Board
from arena.store.store import Store
from arena.web.guards import RateLimit

Made = TypeVar("Made")


class Cache:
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
    def __init__(self, watched: WatchedFile) -> None:
        self._watched, self._lock, self._edits = watched, threading.Lock(), 0
        self.boards, self.ladder_pages, self.seasons = Cache(2), Cache(4), Cache(2)
        self.run_pages, self.reviews = Cache(20), Cache(200)
        self.new_games = RateLimit(60, 600, "new games in ten minutes")
        self.moves = RateLimit(1200, 60, "moves a minute")
        self.advice = RateLimit(120, 60, "hints or questions to the adviser a minute")
        self.uncached_pages = RateLimit(30, 60, "editions' pages a minute")

    def settings(self) -> tuple[Settings, int]:
        """As the file has them now, and a number that changes when they may have."""
        with self._lock:
            with suppress(InputError):  # The ladder's process tells the organiser.
                self._edits += self._watched.refresh()
            return self._watched.file.settings, self._edits


class Visit:
    """One request's view of the site. It has the store open until the request ends."""

    def __init__(self, site: Site) -> None:
        self.site, (self.settings, self.edits) = site, site.settings()
        self.store = Store(self.settings.store_path)
        self.revision = self.store.ladders.revision(self.settings.stem)

    @property
    def board(self) -> Board:
        ladders, file = self.store.ladders, self.settings.stem
        return self.site.boards.get(self.revision, lambda: ladders.board(file))


def visit() -> Visit:
    if "visit" not in g:
        g.visit = Visit(current_app.extensions["site"])
    return cast(Visit, g.visit)


def end_visit(_: BaseException | None) -> None:
    if "visit" in g:
        g.visit.store.close()
