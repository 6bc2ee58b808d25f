"""A tournament's results, as scripts and plugins get them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.history.editions import LastEdition
from arena.history.view import GamesView, RunView
from arena.report import standings
from arena.report.headlines import headlines_of
from arena.stats.results import PlainResults
from arena.store.store import Store


@dataclass(frozen=True, kw_only=True)
class Results(PlainResults):
    """A finished tournament.

    Attributes:
        name: Its title.
        seed: The seed that was given or drawn.
        rules: The value of each option of `Rules`.
        games: How many games were played in all.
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
        disqualified: The names of the disqualified, who are in neither standings nor matches.
        run: The run's number in the store. This and the rest are not in the JSON.
        reused: How many matches were taken from the store, and not played.
        report: The page, if one was written.
        by_elo: Whether Elo ranks the bots in place of win rate, since they met different opponents.
        edition: The name under which it counts for the season, or None.
        headlines: The run in a few plain sentences.
        store: The path of the store that keeps the run, if one does.
    """

    store: str | None = field(default=None, compare=False)

    @classmethod
    def of(cls, view: RunView, last_edition: LastEdition | None, reused: int = 0) -> "Results":
        """Return a run's results, with their headlines and the path of their store."""
        plain = replace(view.results, reused=reused, headlines=headlines_of(view, last_edition))
        store_path = str(view.store.path.absolute()) if view.store.path else None
        return cls(**vars(plain), store=store_path)

    def __str__(self) -> str:
        return standings.as_table(self)

    def _repr_html_(self) -> str:
        return standings.as_html(self)

    def moves(self, bot: str | None = None) -> dict[str, Any]:
        """Return every decision, as a dict of equally long arrays that `pandas.DataFrame` takes.

        docs/api.md lists the columns.

        Args:
            bot: Return only this bot's decisions.
        """
        if self.store is None:
            raise InputError("This run was not stored, so its moves are gone.")
        with Store(Path(self.store)) as store:
            run = store.run(self.run)
            if run.seed != self.seed:  # A later run may have got its number.
                raise InputError(f"{self.store} no longer holds this run.")
            bot_name = getattr(bot, "name", bot)
            parts = list(GamesView(store, run).decisions(bot_name))
        columns = {}
        for name in list(parts[0]):
            # Popping frees each column's parts as soon as they are joined.
            columns[name] = np.concatenate([part.pop(name) for part in parts])
        return columns
