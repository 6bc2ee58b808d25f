"""This module keeps the games that one page holds, and makes the links to them."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from arena.errors import DamagedData
from arena.game.moves import FORFEIT, is_offer
from arena.game.packed import Array
from arena.game.rules import MAX_PLAYERS
from arena.game.scoring import THROW_NUMBER
from arena.history.editions import Correction
from arena.history.view import RunView
from arena.news import note
from arena.report.viewer import viewer_game
from arena.solver.solution import Solution
from arena.stats.results import Match
from arena.store.games import explaining_damage, read_game
from arena.store.models import Example, RunFault, StoredMatch
from arena.text import printable

MAX_THROWS = 2000
"""A longer game is left to `arena replay`."""


@dataclass(frozen=True)
class Featured:
    """A featured game has a button of its own. It opens at `throw`, which counts from 1."""

    title: str
    game: str
    bots: list[str]
    throw: int


@dataclass(frozen=True)
class _GameOnPage:
    for_viewer: dict[str, Any]
    seated: list[str]
    events: Array


class PageGames:
    """This collects games for a page until the page is full.

    A game is named as `12.305` or `7.12.305`. A link is empty if the page lacks the game, unless
    the page is on the live `site`.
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
        self.mistakes_of = mistakes_of
        self.site = site
        self.games_at = f"{site}games/" if site else ""
        self.featured: list[Featured] = []
        self.bots: set[str] = set()
        """These bots play in some game of the page."""
        self.pairs: dict[tuple[str, ...], str] = {}
        """This maps two bots, in either order, to a game of the page in which they meet."""
        self._view = view
        self._solution = solution
        self._own = own
        self._matches: dict[int, StoredMatch] = {}
        with suppress(DamagedData):  # The damage is reported when the page's digest is made.
            counting = {match.number for match in view.ranking.matches}
            self._matches = {
                match.number: match for match in view.matches if match.number in counting
            }
        self._bytes_left = room_for_games(len(view.ranking.standings))
        self._games: dict[str, _GameOnPage] = {}
        self._game_of_match: dict[int, str] = {}

    @property
    def is_full(self) -> bool:
        return self._bytes_left <= 0

    @property
    def lacks_matches(self) -> bool:
        """Whether some match has no game on the page."""
        return len(self._game_of_match) < len(self._view.ranking.matches)

    @property
    def games(self) -> list[dict[str, Any]]:
        """Return the games in the form that the viewer takes."""
        return [game.for_viewer for game in self._games.values()]

    def add(self, game: str) -> bool:
        """Add a game if there is room and it can be shown. Return whether the page now holds it."""
        game = _within_run(game)
        if game in self._games:
            return True
        match_number, game_number = map(int, game.split("."))
        if self.is_full or match_number not in self._matches:
            return False
        try:
            added = self._load(self._matches[match_number], game_number)
        except DamagedData as error:
            note(f"The page lacks a game. {error}")
            del self._matches[match_number]
            return False
        if added is None:
            return False
        self._games[game] = added
        self._bytes_left -= len(json.dumps(added.for_viewer, separators=(",", ":")))
        self._game_of_match.setdefault(match_number, game)
        self.bots.update(added.seated)
        for pair in permutations(added.seated, 2):
            self.pairs.setdefault(pair, game)
        return True

    def feature(self, title: str, game: str) -> None:
        """Add one of a run's highlights, and give it a button."""
        if not self.add(game):
            return
        throw = 0
        if title == "longest turn":
            throw = _start_of_longest_turn(self._games[game].events)
        self._feature(title, game, throw)

    def feature_mistake(self, title: str, bot: str, mistake: Example) -> None:
        if self.add(mistake.game):
            self._feature(title, mistake.game, self._throw_of_mistake(bot, mistake))

    def feature_fault(self, fault: RunFault) -> None:
        if self.add(fault.game):
            self._feature(fault.kind, fault.game, self._throw_of_fault(fault))

    def link(self, game: str, throw: int = 0) -> str:
        """Return a link that opens a game at a throw, which counts from 0."""
        game = _within_run(game)
        full_id = f"{self._view.run.id}.{game}"
        if game in self._games:
            return f"#game={full_id}/{throw + 1}" if throw else f"#game={full_id}"
        if self.games_at:
            return self.games_at + full_id
        return ""

    def link_to_match(self, match: Match | None) -> str:
        """Return a link to a match's first game, or else to any game of it that the page holds."""
        if match is None:
            return ""
        game = first_game(match)
        if self.site:  # There, the first game leads on to the match's other games.
            return f"{self.games_at}{self._view.run.id}.{game}"
        if game not in self._games:
            game = self._game_of_match.get(match.number, game)
        return self.link(game)

    def link_to_mistake(self, bot: str, mistake: Example) -> str:
        if _within_run(mistake.game) not in self._games:
            return self.link(mistake.game)
        return self.link(mistake.game, self._throw_of_mistake(bot, mistake))

    def link_to_fault(self, fault: RunFault) -> str:
        if fault.game not in self._games:
            return self.link(fault.game)
        return self.link(fault.game, self._throw_of_fault(fault))

    def links_by_pair(self) -> dict[tuple[str, ...], str]:
        """Return a link for each two bots that met.

        It leads to the first game of a match of theirs, or else to any game of theirs that the page
        holds.
        """
        links = {pair: self.link(game) for pair, game in self.pairs.items()}
        for match in reversed(self._view.ranking.matches):
            if self.site or first_game(match) in self._games:
                links |= dict.fromkeys(permutations(match.bots, 2), self.link_to_match(match))
        return links

    def other_matches(self) -> dict[str, Any]:
        """Return one match for each two bots that met, but not in a game of the page.

        The live site's viewer offers these too. Each of the `tables` is a match's number, followed
        by its bots' places among the `names`.
        """
        results = self._view.ranking
        places = {row.bot: place for place, row in enumerate(results.standings)}
        offered = set(self.pairs)
        tables = []
        for match in results.matches:
            pairs = set(permutations(match.bots, 2))
            if pairs <= offered or not places.keys() >= set(match.bots):
                continue
            offered |= pairs
            tables.append([match.number, *(places[bot] for bot in match.bots)])
        return {"run": self._view.run.id, "names": list(map(printable, places)), "tables": tables}

    def moved_games(self, correction: Correction | None) -> dict[str, Any]:
        """Return what the viewer needs to follow an address from before a correction.

        `runs` are the edition's earlier runs. `matches` leads from theirs to those on this page.
        """
        if correction is None:
            return {}
        matches = {
            f"{run}.{old}": f"{self._view.run.id}.{new}"
            for (run, old), new in correction.matches.items()
            if new in self._game_of_match
        }
        return {"runs": correction.earlier_runs, "matches": matches}

    def _feature(self, title: str, game: str, throw: int) -> None:
        """Give a game of the page a button that opens it at a throw, which counts from 0."""
        shown = self._games[game].for_viewer
        self.featured.append(Featured(title, shown["game"], shown["bots"], throw + 1))

    def _throw_of_mistake(self, bot: str, mistake: Example) -> int:
        game = self._games[_within_run(mistake.game)]
        return throw_of_mistake(game.events, game.seated.index(bot), mistake)

    def _throw_of_fault(self, fault: RunFault) -> int:
        game = self._games[fault.game]
        return _first_throw(game.events, {"seat": game.seated.index(fault.bot), "move": FORFEIT})

    def _load(self, match: StoredMatch, number: int) -> _GameOnPage | None:
        """Read a game from the store and prepare it for the page. Return None if it is too long."""
        view = self._view
        game = read_game(view.store, view.run, match, number)
        if game is None:
            with explaining_damage(view.run, match):
                raise DamagedData("a game's record is missing")
        if len(game.trace.events) > MAX_THROWS:
            return None
        labels = view.labels
        for_viewer = viewer_game(
            game,
            labels,
            self._solution,
            own=self._own,
            mistakes_of=self.mistakes_of,
            cache=view.store.cache,
        )
        seated = [labels[key] for key in game.seated]
        return _GameOnPage(for_viewer, seated, game.trace.events)


def room_for_games(entrants: int) -> int:
    """Return how many bytes of games a page may hold.

    The rest of a small field's page is short, which leaves more for its games.
    """
    left_over = min(1_750_000 - 16_000 * entrants, 1_500_000)
    least = max(600_000, 2500 * entrants)
    return max(left_over, least)


def first_game(match: Match) -> str:
    return f"{match.number}.1"


def throw_of_mistake(events: Array, seat: int, mistake: Example) -> int:
    """Return the index of the throw at which a mistake was made, among the throws of its game."""
    position = {
        "seat": seat,
        "turn_points": mistake.turn_points,
        "score": mistake.score,
        "rival": mistake.opponent_score,
    }
    if not mistake.dice:  # It was made at an offer.
        offers = np.flatnonzero(is_offer(events["throw"]))
        return int(offers[_first_throw(events[offers], position)])
    return _first_throw(events, position | {"throw": THROW_NUMBER[mistake.dice]})


def _within_run(game: str) -> str:
    """Return a game's id without its run, so that `7.12.305` becomes `12.305`."""
    return ".".join(game.split(".")[-2:])


def _first_throw(events: Array, wanted: dict[str, int]) -> int:
    """Return the index of the first throw that has all the wanted values, or 0 if none has."""
    has_all = np.all([events[field] == value for field, value in wanted.items()], axis=0)
    indices = np.flatnonzero(has_all)
    return int(indices[0]) if len(indices) else 0


def _start_of_longest_turn(events: Array) -> int:
    """Return the index of the start of the turn that has the most throws."""
    if len(events) == 0:
        return 0
    turns = events["round"].astype(int) * MAX_PLAYERS + events["seat"]
    starts = np.flatnonzero(np.diff(turns, prepend=-1))
    lengths = np.add.reduceat(~is_offer(events["throw"]), starts, dtype=int)
    return int(starts[lengths.argmax()])
