"""Whether the edits to some bots have helped, since their tournament's last run."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from arena.analysis.remembering import Summaries
from arena.errors import DamagedData
from arena.history.view import RunView
from arena.stats.gains import Gain, gain_of
from arena.stats.results import PlainResults
from arena.store.entrants import StoredEntrant
from arena.store.models import Run, StoredMatch

_LOOKED_BACK = 20
"""Runs. A bot that did not load in the last one, or was broken there, is compared with an
earlier one."""


@dataclass(frozen=True)
class Change:
    bot: str
    since: int | None
    """The run that it is compared with, if that is not the last."""
    gain: Gain | None = None
    obstacle: str = ""
    """Why there is no gain to give."""


def changes_in(view: RunView) -> Iterator[Change]:
    """For each bot whose version is not the one that it last played with, the best first."""
    store, run = view.store, view.run
    runs = [each for each in store.runs_of(run.season) if each.id < run.id][-_LOOKED_BACK:]
    unseen = {each.id: each for each in run.setup.entrants}
    earlier: dict[str, tuple[Run, StoredEntrant]] = {}

    @cache
    def broken(old: Run) -> set[str]:
        with suppress(DamagedData):
            return broken_in(store.outcome(old).results) if old.finished else set()
        return set()

    for old in (each for each in reversed(runs) if unseen and each.is_readable):
        for then in (each for each in old.setup.entrants if each.id in unseen):
            now = unseen[then.id]
            is_same = then.version == now.version or then.season_version == now.season_version
            if is_same and now.name not in earlier:
                del unseen[then.id]
            elif then.key in broken(old):
                earlier.setdefault(now.name, (old, then))
            else:
                earlier[now.name] = old, then
                del unseen[then.id]
    summaries = Summaries(store, run.setup.rules, view.results.analysed)
    matches = cache(store.matches)
    for bot in (row.bot for row in view.results.standings if row.bot in earlier):
        (old, then), now = earlier[bot], view.entrants[bot]
        since = None if old is runs[-1] else old.id
        if (old.setup.rules, old.setup.players) != (run.setup.rules, run.setup.players):
            yield Change(bot, since, obstacle="the rules or the table changed too")
            continue
        with suppress(DamagedData):  # The summary of the run says so.
            after, before = (
                _by_opponents(run, now, matches(run)),
                _by_opponents(old, then, matches(old)),
            )
            pairs = [
                ((summaries.of(one).tally, now.key), (summaries.of(other).tally, then.key))
                for opponents in after
                for one, other in zip(after[opponents], before.get(opponents, ()))
            ]
            obstacle = "" if pairs else "it met no opponent that is unchanged"
            yield Change(bot, since, gain_of(pairs) if pairs else None, obstacle)


def broken_in(results: PlainResults | None) -> set[str]:
    """Those that forfeited over a tenth of their games. Anything is better than that."""
    return {
        row.bot for row in (results.standings if results else ()) if 10 * row.faults > row.games
    }


def _by_opponents(
    run: Run, bot: StoredEntrant, matches: list[StoredMatch]
) -> dict[object, list[StoredMatch]]:
    found = defaultdict[object, list[StoredMatch]](list)
    for match in (each for each in matches if bot.key in each.bots):
        others = (run.entrants[key] for key in match.bots if key != bot.key)
        found[frozenset((each.id, each.season_version) for each in others)].append(match)
    return found
