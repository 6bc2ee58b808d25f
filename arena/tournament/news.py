"""The news of a run, and the listener that passes it on to the plugins."""

from dataclasses import dataclass

from arena.news import Listener, News
from arena.plugins.manager import Plugins
from arena.stats.results import Match, PlainResults


@dataclass(frozen=True)
class MatchFinished(News):
    """Emitted for each match, played or reused, in the order of the schedule."""

    match: Match


@dataclass(frozen=True)
class RunFinished(News):
    """Emitted when the results are stored."""

    results: PlainResults
    """As scripts get them."""


def plugin_listener() -> Listener:
    """A listener that calls the installed plugins' hooks."""
    plugins = Plugins()

    def listen(news: News) -> None:
        if isinstance(news, MatchFinished):
            plugins.notify("arena_match_finished", match=news.match)
        elif isinstance(news, RunFinished):
            plugins.notify("arena_tournament_finished", results=news.results)

    return listen
