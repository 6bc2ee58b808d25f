"""What a run hands back. Everything in `to_dict` follows from the file, the bots and the seed."""

import json
from copy import copy
from dataclasses import dataclass, field, fields
from html import escape
from pathlib import Path
from typing import Any, ClassVar

from arena.errors import InputError
from arena.text import fold, suggest

JSON_VERSION = 1

Interval = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One bot's line in the standings.

    Attributes:
        rank: Its place, from 1.
        bot: Its name.
        games: How many it played.
        wins: The games that it won alone.
        draws: The games in which it shared the lead.
        losses: The other games.
        win_rate: The share of the games that it won, with a draw split among its leaders.
        win_rate_ci: Its 95% interval.
        elo: A rating fitted to all matches. The field averages 1500.
        elo_ci: Its 95% interval.
        adjusted_win_rate: The win rate with the luck of the dice taken out. Without analysis, this
            and the next four are None.
        adjusted_win_rate_ci: Its 95% interval.
        adjusted_elo: The rating with the luck taken out.
        adjusted_elo_ci: Its 95% interval.
        given_away: The chance to win that its mistakes cost it, in a game.
        faults: How many games it forfeited.
        close_to_next: Whether its difference from the bot below it is too small to be significant.
        marks: What the format ranks by before anything else, such as match points.
        note: A footnote to its line, if it has one.
    """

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
    faults: int
    close_to_next: bool = False
    marks: dict[str, int | float | bool] = field(default_factory=dict)
    note: str | None = None


@dataclass(frozen=True, kw_only=True)
class Match:
    """The games of one table. The tuples are in the order of `bots`.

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
class Results:
    """A finished tournament.

    Attributes:
        name: Its title.
        seed: The seed that was given or drawn.
        rules: The value of each option of `Rules`.
        games: How many were played in all.
        decisions: How many moves the bots made in them.
        standings: A `Standing` for each bot, the best first.
        matches: A `Match` for each table.
        not_loaded: The `file` and the `error` of each submission that was left out.
        faults: For each bot and kind of fault: `bot`, `kind`, `error`, `file`, `line`, `count` and
            the first `game`.
        format: The format's name.
        players: How many sat at a table.
        rank_by: `win_rate` or `adjusted_win_rate`.
        stages: If there were several stages, the tables of each. A table of one is a bye.
        estimated: Whether the analysis rests on estimated chances, and not on exact ones.
        disqualified: Their names. They are in neither the standings nor the matches.
        run: The run's number in the store. This and the rest are not in the JSON.
        reused: How many matches were taken from the store, and not played.
        report: The page, if one was written.
        by_elo: Whether Elo ranks the bots in place of win rate, since they met different opponents.
    """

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
    # Functions that higher layers `attach`. They are not fields, so `asdict` gives plain data.
    _moves: ClassVar[Any] = None
    _as_text: ClassVar[Any] = repr

    def __str__(self) -> str:
        return str(self._as_text(self))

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

    def moves(self, bot: str | None = None) -> dict[str, Any]:
        """Every decision, as a dict of equally long arrays that `pandas.DataFrame` takes.

        docs/api.md lists the columns.

        Args:
            bot: Only this bot's.
        """
        if self._moves is None:
            raise InputError("This run was not stored, so its moves are gone.")
        return dict(self._moves(getattr(bot, "name", bot)))

    def _repr_html_(self) -> str:
        """The standings, as a notebook shows them."""
        columns = ["games", "win_rate", "elo"]
        columns += (["adjusted_win_rate", "given_away"] if self.analysed else []) + ["faults"]
        marks = list(self.standings[0].marks)
        head = _cells("th", [name.replace("_", " ") for name in ("rank", "bot", *marks, *columns)])
        rows = (
            _cells("td", [row.rank, row.bot, *(f"{row.marks.get(name, 0):g}" for name in marks)])
            + _cells("td", [_figure(row, name) for name in columns])
            for row in self.standings
        )
        title = f"{self.name}: {self.format}, {self.games:,} games"
        title += ", with estimated chances" if self.estimated else ""
        title += f". Disqualified: {', '.join(self.disqualified)}" if self.disqualified else ""
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(title)}</caption>'
            f"<thead><tr>{head}</tr></thead><tbody><tr>{'</tr><tr>'.join(rows)}</tr></tbody></table>"
        )

    def to_dict(self) -> dict[str, Any]:
        """The JSON as dicts and lists."""
        data: dict[str, Any] = json.loads(self.to_json())
        return data

    def to_json(self) -> str:
        """What `arena run --output json` prints."""
        data = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return json.dumps({"version": JSON_VERSION} | data, default=vars, allow_nan=False)


def attach(results: Results, **values: object) -> Results:
    """As `dataclasses.replace`, but it also sets and keeps the attributes that are not fields."""
    changed = copy(results)
    vars(changed).update(values)
    return changed


def _cells(tag: str, values: list[Any]) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)


def _figure(row: Standing, name: str) -> str:
    value, interval = getattr(row, name), getattr(row, f"{name}_ci", None)
    form = ".1%" if isinstance(value, float) else ""
    spread = f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    return "" if value is None else f"{value:{form}}{spread}"
