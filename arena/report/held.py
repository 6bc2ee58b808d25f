"""The games that one page holds, and the links to them."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from arena.errors import DamagedData
from arena.game.moves import FORFEIT
from arena.game.packed import Array
from arena.game.scoring import THROW_NUMBER
from arena.history.view import RunView
from arena.news import note
from arena.report.viewer import viewer_game
from arena.solver.solution import Solution
from arena.stats.results import Match
from arena.store.games import StoredGame, naming, read_game
from arena.store.models import Example, RunFault, StoredMatch

MAX_THROWS = 2000
"""A longer game is left to `arena replay`."""


@dataclass(frozen=True)
class Featured:
    """A game with a button of its own. It opens at `throw`, which counts from 1."""

    title: str
    game: str
    bots: list[str]
    throw: int


@dataclass(frozen=True)
class _Held:
    told: dict[str, Any]
    seated: list[str]
    events: Array


class HeldGames:
    """Takes games until the page is full. Games are named as `12.305` or `7.12.305`.

    A link is empty if the page lacks the game, unless it is on the live `site`.
    """

    def __init__(
        self,
        view: RunView,
        solution: Solution | None,
        own: Collection[str] | None = None,
        mistakes_of: Collection[str] | None = None,
        site: str = "",
    ) -> None:
        """`own` and `mistakes_of` are as in `viewer_game`. The latter may change between games."""
        self.mistakes_of, self.site, self.games_at = mistakes_of, site, site and f"{site}games/"
        self.featured: list[Featured] = []
        self.bots: set[str] = set()
        """Those that play in some game of the page."""
        self.pairs: dict[tuple[str, ...], str] = {}
        """For two bots, in either order, a game of the page in which they meet."""
        self._view, self._solution, self._own = view, solution, own
        self._matches: dict[int, StoredMatch] = {}
        with suppress(DamagedData):  # The page's digest says so.
            counting = {match.number for match in view.ranking.matches}
            self._matches = {each.number: each for each in view.matches if each.number in counting}
        self._room = room_for_games(len(view.ranking.standings))
        self._held: dict[str, _Held] = {}
        self._by_match: dict[int, str] = {}

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    @property
    def lacks_matches(self) -> bool:
        return len(self._by_match) < len(self._view.ranking.matches)

    @property
    def games(self) -> list[dict[str, Any]]:
        """As the viewer takes them."""
        return [held.told for held in self._held.values()]

    def add(self, game: str) -> bool:
        """Returns whether the page now holds it."""
        game = _within_run(game)
        number, place = map(int, game.split("."))
        if game in self._held or self._room <= 0 or number not in self._matches:
            return game in self._held
        labels = self._view.labels
        try:
            found = self._read(self._matches[number], place)
            if len(found.trace.events) > MAX_THROWS:
                return False
            told = viewer_game(
                found,
                labels,
                self._solution,
                own=self._own,
                mistakes_of=self.mistakes_of,
                cache=self._view.store.cache,
            )
        except DamagedData as error:
            note(f"The page lacks a game. {error}")
            del self._matches[number]
            return False
        seated = [labels[key] for key in found.seated]
        self._held[game] = _Held(told, seated, found.trace.events)
        self._room -= len(json.dumps(told, separators=(",", ":")))
        self._by_match.setdefault(number, game)
        self.bots.update(seated)
        for pair in permutations(seated, 2):
            self.pairs.setdefault(pair, game)
        return True

    def feature(self, title: str, game: str) -> None:
        """One of a run's highlights."""
        if self.add(game):
            events = self._held[game].events
            self._feature(title, game, _longest_turn(events) if title == "longest turn" else 0)

    def feature_mistake(self, title: str, bot: str, mistake: Example) -> None:
        if self.add(mistake.game):
            self._feature(title, mistake.game, self._throw_of_mistake(bot, mistake))

    def feature_fault(self, fault: RunFault) -> None:
        if self.add(fault.game):
            self._feature(fault.kind, fault.game, self._throw_of_fault(fault))

    def link(self, game: str, throw: int = 0) -> str:
        """`throw` counts from 0."""
        game = _within_run(game)
        full = f"{self._view.run.id}.{game}"
        if game in self._held:
            return f"#game={full}" + (f"/{throw + 1}" if throw else "")
        return self.games_at and self.games_at + full

    def link_to_match(self, match: Match | None) -> str:
        """To its first game, or else to any that is held."""
        if match is None:
            return ""
        first = first_game(match)
        if self.site:  # There, it leads on to the match's other games.
            return f"{self.games_at}{self._view.run.id}.{first}"
        return self.link(first if first in self._held else self._by_match.get(match.number, first))

    def link_to_mistake(self, bot: str, mistake: Example) -> str:
        is_held = _within_run(mistake.game) in self._held
        return self.link(mistake.game, self._throw_of_mistake(bot, mistake) if is_held else 0)

    def link_to_fault(self, fault: RunFault) -> str:
        return self.link(fault.game, self._throw_of_fault(fault) if fault.game in self._held else 0)

    def links_by_pair(self) -> dict[tuple[str, ...], str]:
        """For two bots that met: the first game of a match of theirs, or else any that is held."""
        links = {pair: self.link(game) for pair, game in self.pairs.items()}
        for match in reversed(self._view.ranking.matches):
            if self.site or first_game(match) in self._held:
                links |= dict.fromkeys(permutations(match.bots, 2), self.link_to_match(match))
        return links

    def _feature(self, title: str, game: str, throw: int) -> None:
        told = self._held[game].told
        self.featured.append(Featured(title, told["game"], told["bots"], throw + 1))

    def _throw_of_mistake(self, bot: str, mistake: Example) -> int:
        held = self._held[_within_run(mistake.game)]
        return throw_of_mistake(held.events, held.seated.index(bot), mistake)

    def _throw_of_fault(self, fault: RunFault) -> int:
        held = self._held[fault.game]
        return _first_throw(held.events, {"seat": held.seated.index(fault.bot), "move": FORFEIT})

    def _read(self, match: StoredMatch, place: int) -> StoredGame:
        game = read_game(self._view.store, self._view.run, match, place)
        if game is None:
            with naming(self._view.run, match):
                raise DamagedData("a game's record is missing")
        return game


def room_for_games(entrants: int) -> int:
    """In bytes. The rest of a small field's page is short, which leaves more for its games."""
    return max(min(1_500_000, 1_750_000 - 16_000 * entrants), 600_000, 2500 * entrants)


def first_game(match: Match) -> str:
    return f"{match.number}.1"


def throw_of_mistake(events: Array, seat: int, mistake: Example) -> int:
    """Its place among the throws of its game, from 0."""
    position = {
        "seat": seat,
        "throw": THROW_NUMBER[mistake.dice],
        "turn_points": mistake.turn_points,
        "score": mistake.score,
        "rival": mistake.opponent_score,
    }
    return _first_throw(events, position)


def _within_run(game: str) -> str:
    return ".".join(game.split(".")[-2:])


def _first_throw(events: Array, wanted: dict[str, int]) -> int:
    """The first that has these values, or 0 if none has."""
    found = np.flatnonzero(np.all([events[key] == value for key, value in wanted.items()], axis=0))
    return int(found[0]) if len(found) else 0


def _longest_turn(events: Array) -> int:
    """Its first throw."""
    starts = np.flatnonzero(events["turn_points"] == 0)
    return int(starts[np.diff(starts, append=len(events)).argmax()]) if len(starts) else 0
