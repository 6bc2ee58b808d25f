"""The news of a run, and the listener that passes it on to the plugins."""

from dataclasses import dataclass

from arena.news import Listener, News
from arena.plugins.manager import Plugins
from arena.stats.results import Match, PlainResults


@dataclass(frozen=True)
class MatchFinished(News):
    """This is emitted for each match, played or reused, in the order of the schedule."""

    match: Match


@dataclass(frozen=True)
class RunFinished(News):
    """This is emitted when the results are stored, and holds them as scripts get them."""

    results: PlainResults


@dataclass(frozen=True)
class RunReported(News):
    """This is emitted last, when the results have their page."""

    results: PlainResults


def plugin_listener() -> Listener:
    """Return a listener that calls the installed plugins' hooks."""
    plugins = Plugins()

    def listen(news: News) -> None:
        if isinstance(news, MatchFinished):
            plugins.notify("arena_match_finished", match=news.match)
        elif isinstance(news, RunReported):
            plugins.notify("arena_tournament_finished", results=news.results)

    return listen
