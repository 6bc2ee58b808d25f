"""The hooks that a plugin can implement. Plugins register under the entry-point group `arena`."""

from collections.abc import Iterable, Mapping
from typing import Any

import pluggy

hookimpl = pluggy.HookimplMarker("arena")
"""This decorator marks a plugin's function as the implementation of the hook with the same name."""

_hookspec = pluggy.HookspecMarker("arena")


@_hookspec
def arena_bots() -> Iterable[type] | None:
    """Return `Bot` classes. Each plays in a process of its own, like any other bot."""


@_hookspec
def arena_rule_presets() -> Mapping[str, Any] | None:
    """Return `Rules` by name, for `rules:` in a tournament file and for `Rules.preset`."""


@_hookspec
def arena_formats() -> Mapping[str, type] | None:
    """Return `Format` classes by name, for `format:` in a tournament file."""


@_hookspec
def arena_match_finished(match: Any) -> None:
    """Arena calls this with each `Match`, played or reused, in the order of the schedule."""


@_hookspec
def arena_tournament_finished(results: Any) -> None:
    """Arena calls this with a tournament's `Results`, once they are stored and have a page."""
