"""These are the records that a run hands back.

Everything in `to_dict` follows from the tournament file, the bots and the seed.
"""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.naming import Names, called
from arena.text import suggest

JSON_VERSION = 1

Interval = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Standing:
    """A standing is one bot's line in the standings.

    Attributes:
        rank: Its place, from 1. A yardstick has None.
        bot: Its name.
        games: How many it played.
        wins: The games that it won alone.
        draws: The games in which it shared the lead.
        losses: The other games.
        win_rate: The share of the games that it won, with a draw split among its leaders.
        win_rate_ci: Its 95% interval.
        elo: A rating fitted to all matches. The main field averages 1500.
        elo_ci: Its 95% interval.
        adjusted_win_rate: The win rate with the luck of the dice taken out. Without analysis, this
            and the next four are None.
        adjusted_win_rate_ci: Its 95% interval.
        adjusted_elo: The rating with the luck taken out.
        adjusted_elo_ci: Its 95% interval.
        given_away: The chance to win that its mistakes and forfeits cost it, in a game.
        faults: How many games it forfeited.
        close_to_next: Whether it is too close to call between it and the next bot that has a rank.
        marks: What the format ranks by before anything else, such as match points.
        note: A footnote to its line, if it has one.
        wasted: The share of its chances to win that its mistakes cost it, from 0 to 1, in the games
            that it played to the end. It is None without analysis, or if the bot forfeited more
            than a tenth of its games.
        yardstick: Whether it played only to be compared with.
        stand_in: Whether an earlier version played, since the present one did not load.
    """

    rank: int | None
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
    faults: int
    close_to_next: bool = False
    marks: dict[str, int | float | bool] = field(default_factory=dict)
    note: str | None = None
    wasted: float | None = None
    yardstick: bool = False
    stand_in: bool = False


@dataclass(frozen=True, kw_only=True)
class Match:
    """A match is the games of one table. The tuples are in the order of `bots`.

    Attributes:
        bots: Their names, sorted.
        games: How many were played.
        wins: The games that each bot won alone.
        draws: The games in which the lead was shared.
        win_rates: Each bot's share of the games, with a draw split among its leaders.
        adjusted_win_rates: The same with the luck taken out. Without analysis, None.
        faults: How many games each bot forfeited.
        winner: The bot with the best win rate by `rank_by`; None if several share it.
        number: The match's number in its run, as in a game's id.
        stage: The stage that it was played in, such as a Swiss round, counted from 1.
    """

    bots: tuple[str, ...]
    games: int
    wins: tuple[int, ...]
    draws: int
    win_rates: tuple[float, ...]
    adjusted_win_rates: tuple[float, ...] | None
    faults: tuple[int, ...]
    winner: str | None
    number: int
    stage: int


@dataclass(frozen=True, kw_only=True)
class PlainResults:
    """These are the figures of a finished run. `arena.Results` explains them."""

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
    estimated: bool = False
    disqualified: tuple[str, ...] = ()
    run: int = field(default=0, compare=False)
    reused: int = field(default=0, compare=False)
    report: Path | None = field(default=None, compare=False)
    by_elo: bool = field(default=False, compare=False)
    edition: str | None = field(default=None, compare=False)
    headlines: list[str] = field(default_factory=list, compare=False)

    @property
    def analysed(self) -> bool:
        """Whether the standings have figures with the luck taken out."""
        return any(row.adjusted_win_rate is not None for row in self.standings)

    @property
    def ranked(self) -> list[Standing]:
        """List the standings without the yardsticks."""
        return [row for row in self.standings if not row.yardstick]

    def standing(self, bot: str) -> Standing:
        """Return a bot's line in the standings. Its name may be in any letter case."""
        rows = called(bot, self.standings, lambda row: Names(labels=(row.bot,)))
        if rows:
            return rows[0]
        names = [row.bot for row in self.standings]
        raise InputError(f"No bot called '{bot}' played.{suggest(bot, names)}")

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON of `to_json` as dicts and lists."""
        data: dict[str, Any] = json.loads(self.to_json())
        return data

    def to_json(self) -> str:
        """Return what `arena run --output json` prints."""
        # The fields that are not compared may differ between two runs of the same tournament.
        names = [attribute.name for attribute in fields(self) if attribute.compare]
        data = {name: getattr(self, name) for name in names}
        return json.dumps({"version": JSON_VERSION} | data, default=vars, allow_nan=False)
