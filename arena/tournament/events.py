"""The events of a run, and the listener that passes them on to the plugins."""

from dataclasses import dataclass

from arena.events import Event, Listener
from arena.plugins.manager import Plugins
from arena.stats.results import Match, Results
from arena.stats.tally import Tally


@dataclass(frozen=True)
class MatchFinished(Event):
    """Emitted for each match, played or reused, in the order of the schedule."""

    match: Match
    tally: Tally


@dataclass(frozen=True)
class RunFinished(Event):
    """Emitted when the results are stored."""

    results: Results


def plugin_listener() -> Listener:
    """A listener that calls the installed plugins' hooks."""
    plugins = Plugins()

    def listen(event: Event) -> None:
        if isinstance(event, MatchFinished):
            plugins.notify("arena_match_finished", match=event.match)
        elif isinstance(event, RunFinished):
            plugins.notify("arena_tournament_finished", results=event.results)

    return listen
