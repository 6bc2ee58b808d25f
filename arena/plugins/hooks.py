"""The hooks that a plugin can implement. Plugins register under the entry-point group `arena`."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from arena.formats.base import Format
    from arena.game.bot import Bot
    from arena.game.rules import Rules
    from arena.stats.results import Match, Results

hookimpl = pluggy.HookimplMarker("arena")
_hookspec = pluggy.HookspecMarker("arena")


@_hookspec
def arena_bots() -> "Iterable[type[Bot]] | None":
    """Return bot classes. Each plays in a process of its own, like any other bot."""


@_hookspec
def arena_rule_presets() -> "Mapping[str, Rules] | None":
    """Return rules by name, for `rules:` in a tournament file and for `Rules.preset`."""


@_hookspec
def arena_formats() -> "Mapping[str, type[Format]] | None":
    """Return formats by name, for `format:` in a tournament file."""


@_hookspec
def arena_match_finished(match: "Match") -> None:
    """Called once for each match, played or reused, in the order of the schedule."""


@_hookspec
def arena_tournament_finished(results: "Results") -> None:
    """Called when a tournament's results are stored."""
