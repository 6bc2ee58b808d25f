"""What a run hands back. Everything in `to_dict` follows from the file, the bots and the seed."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.text import fold, suggest

JSON_VERSION = 1

Interval = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One bot's line in the standings. Intervals are 95%."""

    rank: int
    bot: str
    games: int
    wins: int
    draws: int
    losses: int
    win_rate: float
    win_rate_ci: Interval
    elo: int
    elo_ci: tuple[int, int]
    adjusted_win_rate: float | None = None
    adjusted_win_rate_ci: Interval | None = None
    adjusted_elo: int | None = None
    adjusted_elo_ci: tuple[int, int] | None = None
    given_away: float | None = None
    """Win probability lost through its own moves, per game."""
    faults: int
    close_to_next: bool = False
    """Its difference from the bot below it is not significant."""
    marks: dict[str, int | float | bool] = field(default_factory=dict)
    """What the format ranks by before anything else, such as match points."""
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class Match:
    """The games of one table. The tuples follow `bots`, which is sorted."""

    bots: tuple[str, ...]
    games: int
    wins: tuple[int, ...]
    draws: int
    win_rates: tuple[float, ...]
    adjusted_win_rates: tuple[float, ...] | None
    faults: tuple[int, ...]
    winner: str | None
    """The bot with the best win rate by `rank_by`; None if several share it."""
    number: int
    stage: int


@dataclass(frozen=True, kw_only=True)
class Results:
    """A finished tournament. docs/commands.md explains the fields, which are those of its JSON."""

    name: str
    seed: str
    rules: dict[str, Any]
    games: int
    decisions: int
    standings: tuple[Standing, ...]
    matches: tuple[Match, ...]
    not_loaded: tuple[dict[str, str], ...]
    faults: tuple[dict[str, Any], ...]
    format: str
    players: int
    rank_by: str
    stages: tuple[tuple[tuple[str, ...], ...], ...]
    """Where there are several stages, the tables of each in order. A table of one is a bye."""
    estimated: bool = False
    """Whether the analysis rests on estimated chances, and not on exact ones."""
    disqualified: tuple[str, ...] = ()
    """Their names. They are in neither the standings nor the matches."""
    run: int = field(default=0, compare=False)
    """Its number in the store."""
    reused: int = field(default=0, compare=False)
    """How many matches were taken from the store, and not played."""
    report: Path | None = field(default=None, compare=False)
    """The page, if one was written."""
    by_elo: bool = field(default=False, compare=False)
    """Whether Elo ranks the bots in place of win rate, since they met different opponents."""

    @property
    def analysed(self) -> bool:
        """Whether the standings have figures with the luck taken out."""
        return any(row.adjusted_win_rate is not None for row in self.standings)

    def standing(self, bot: str) -> Standing:
        """A bot's line, by its name in any letter case."""
        rows = {fold(row.bot): row for row in self.standings}
        if fold(bot) not in rows:
            names = [row.bot for row in self.standings]
            raise InputError(f"No bot called '{bot}' played.{suggest(bot, names)}")
        return rows[fold(bot)]

    def to_dict(self) -> dict[str, Any]:
        """The JSON as dicts and lists."""
        data: dict[str, Any] = json.loads(self.to_json())
        return data

    def to_json(self) -> str:
        """What `arena run --output json` prints."""
        data = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return json.dumps({"version": JSON_VERSION} | data, default=vars, allow_nan=False)


@dataclass(frozen=True, kw_only=True)
class Duel:
    """The outcome of `duel`. `str()` gives it as a sentence."""

    a: str
    b: str
    winner: str | None
    decided: bool
    """False if the games ran out before a winner, or a difference below the margin, was shown."""
    win_rate: float
    """Of `a`, luck-adjusted if `adjusted`. At a larger table, its share of the two bots' wins."""
    win_rate_ci: Interval
    adjusted: bool
    margin: float
    games: int
    wins: tuple[int, int]
    faults: tuple[int, int]
    seed: str
    players: int = 2
    estimated: bool = False
    """Whether the luck was taken out by estimated chances."""

    def __str__(self) -> str:
        flip = self.winner == self.b
        rate, (low, high) = self.win_rate, self.win_rate_ci
        rate, low, high = (1 - rate, 1 - high, 1 - low) if flip else (rate, low, high)
        first, second = (self.b, self.a) if flip else (self.a, self.b)
        real = f"{self.wins[flip]:,} of {self.games:,} games won"
        how = f" of the games that either wins at a table of {self.players}" * (self.players > 2)
        if self.players > 2:
            real = f"{self.wins[flip]:,} wins to {self.wins[not flip]:,} in {self.games:,} games"
        if self.adjusted:
            how += "," * bool(how) + " without luck" + " as estimated" * self.estimated
        digits = 1
        while low > 0.5 and round(100 * low, digits) == 50:  # It must not seem to touch a half.
            digits += 1
        interval = f"95% interval {low:.{digits}%} to {high:.{digits}%}"
        figures = f"{rate:.{digits}%}{how} ({interval}; {real})"
        if self.faults == (self.games, self.games):
            return f"Both {first} and {second} forfeited every game."
        if self.winner:
            return f"{first} is better than {second}: it wins {figures}."
        if self.decided:
            margin = f"the margin of {100 * self.margin:g} points of win rate"
            verdict = f"Any difference between {first} and {second} is below {margin}"
        else:
            verdict = f"The games ran out before {first} and {second} could be told apart"
        return f"{verdict}: {first} wins {figures}."
