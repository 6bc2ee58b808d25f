"""The description of a run: its settings, who plays, and who meets whom."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from arena.config.settings import Settings
from arena.entrants.field import Field
from arena.game.entrant import Entrant
from arena.tournament.formats import RoundRobin
from arena.tournament.formats.base import Format
from arena.tournament.formats.in_stages import InStages
from arena.tournament.joins import Joins

Kind = Literal["run", "check", "duel", "review", "play", "evaluate", "ladder"]


@dataclass(frozen=True)
class ChosenFormat:
    name: str
    make: Callable[[random.Random], Format]
    options: Mapping[str, object] = field(default_factory=dict)
    keys: dict[str, str] | None = None
    """See `TournamentFile.format_keys`."""


@dataclass(frozen=True)
class RunSpec:
    """Everything that is needed to play a run. A check, a duel and a review are runs too."""

    kind: Kind
    settings: Settings
    field: Field
    format: ChosenFormat
    edition: str | None = None
    fresh: bool = False
    cluster: str | None = None
    reviewed: str | None = None
    """The key of the entrant whose mistakes are sorted into habits."""
    quiet: bool = False
    """Whether the run is one of many, and so gives no warnings and has no progress bar."""
    joins: Joins = Joins()  # noqa: RUF009 (The plain one holds nothing.)

    @classmethod
    def at_tables(
        cls, kind: Kind, settings: Settings, tables: Sequence[Sequence[Entrant]]
    ) -> "RunSpec":
        """Return the spec of a run that plays one match at each table, and reuses none."""
        keys = [tuple(bot.key for bot in table) for table in tables]
        bots = {bot.key: bot for table in tables for bot in table}
        players = len(tables[0])
        if len(tables) == 1:
            chosen = ChosenFormat("round-robin", partial(RoundRobin, keys[0], players, {}))
        else:
            chosen = ChosenFormat("gauntlet", lambda _: InStages(list(bots), [keys]))
        settings = replace(settings, players=players, same_dice=False)
        return cls(kind, settings, Field(list(bots.values())), chosen, fresh=True)

    def with_settings(self, **changes: Any) -> "RunSpec":
        return replace(self, settings=replace(self.settings, **changes))
