"""This module tells whether the edits to some bots have helped since the last run."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from arena.analysis.remembering import Summaries
from arena.errors import DamagedData
from arena.history.lineages import lineage_of
from arena.history.view import RunView
from arena.stats.gains import Gain, gain_of
from arena.stats.results import PlainResults
from arena.store.entrants import StoredEntrant
from arena.store.models import Run, StoredMatch
from arena.store.store import Store
from arena.text import fold

_RUNS_SEARCHED = 20
"""This many runs are searched. A bot that did not load in the last run, or was broken there, is
compared with an earlier one."""


@dataclass(frozen=True)
class Change:
    bot: str
    since: int | None
    """This is the run that the bot is compared with, if that is not the last."""
    gain: Gain | None = None
    obstacle: str = ""
    """This says why no gain could be measured."""


def changes_in(view: RunView) -> Iterator[Change]:
    """Yield a `Change` for each bot that was edited since an earlier run, the best bot first.

    A change says how much more the bot now wins against the opponents that are unchanged, or why
    that cannot be measured.
    """
    store = view.store
    run = view.run
    earlier_runs = runs_before(store, run)
    earlier_versions = _earlier_versions(store, run, earlier_runs[-_RUNS_SEARCHED:])
    summaries = Summaries(store, run.setup.rules, view.results.analysed)
    matches_of = cache(store.matches)
    for row in view.results.standings:
        if row.bot not in earlier_versions:
            continue
        old, then = earlier_versions[row.bot]
        now = view.entrants[row.bot]
        since = None if old is earlier_runs[-1] else old.id
        if (old.setup.rules, old.setup.players) != (run.setup.rules, run.setup.players):
            yield Change(row.bot, since, obstacle="the rules or the table changed too")
            continue
        with suppress(DamagedData):  # The summary of the run tells of the damage.
            matches_now = _matches_by_opponents(run, now, matches_of(run))
            matches_then = _matches_by_opponents(old, then, matches_of(old))
            pairs = []
            for opponents, matches in matches_now.items():
                for match, old_match in zip(matches, matches_then.get(opponents, ())):
                    after = (summaries.of(match).tally, now.key)
                    before = (summaries.of(old_match).tally, then.key)
                    pairs.append((after, before))
            if pairs:
                yield Change(row.bot, since, gain_of(pairs))
            else:
                yield Change(row.bot, since, obstacle="it met no opponent that is unchanged")


def runs_before(store: Store, run: Run) -> list[Run]:
    """List the runs that a run follows on from, the oldest first.

    A correction of an early edition plays that edition's old code. So it follows only its own
    edition's runs, and no other run follows it.
    """
    editions: list[str] = []
    in_order = []
    earlier = [old for old in store.runs_of(run.season) if old.id < run.id]
    for old in earlier:
        edition = fold(old.edition or "")
        if edition and edition not in editions:
            editions.append(edition)
        if not edition or edition == editions[-1]:
            in_order.append(old)
    own = fold(run.edition or "")
    if own in editions[:-1]:
        return [old for old in earlier if fold(old.edition or "") == own]
    return in_order


def _earlier_versions(
    store: Store, run: Run, earlier_runs: list[Run]
) -> dict[str, tuple[Run, StoredEntrant]]:
    """Find the run and the version to compare each changed bot with, by the bot's name.

    That is the latest run in which the bot was not broken, or else the latest that it played in.
    """
    unsettled = {entrant.id: entrant for entrant in run.setup.entrants}
    ids_by_lineage = {lineage_of(entrant): entrant.id for entrant in run.setup.entrants}
    versions: dict[str, tuple[Run, StoredEntrant]] = {}

    @cache
    def broken_in(old: Run) -> set[str]:
        if old.finished:
            with suppress(DamagedData):
                return broken_bots(store.outcome(old).results)
        return set()

    for old in reversed(earlier_runs):
        if not unsettled:
            break
        if not old.is_readable:
            continue
        for then in old.setup.entrants:
            id_ = ids_by_lineage.get(lineage_of(then), then.id)
            if id_ not in unsettled:
                continue
            now = unsettled[id_]
            is_same = then.version == now.version or then.season_version == now.season_version
            if is_same and now.name not in versions:
                del unsettled[id_]
            elif then.key in broken_in(old):
                versions.setdefault(now.name, (old, then))
            else:
                versions[now.name] = (old, then)
                del unsettled[id_]
    return versions


def broken_bots(results: PlainResults | None) -> set[str]:
    """Return the bots that forfeited over a tenth of their games.

    Such a version is a poor one to compare with, since any edit would beat it.
    """
    if not results:
        return set()
    return {row.bot for row in results.standings if 10 * row.faults > row.games}


def _matches_by_opponents(
    run: Run, bot: StoredEntrant, matches: list[StoredMatch]
) -> dict[object, list[StoredMatch]]:
    """Group a bot's matches by the ids and versions of its opponents."""
    groups = defaultdict[object, list[StoredMatch]](list)
    for match in matches:
        if bot.key in match.bots:
            opponents = [run.entrants[key] for key in match.bots if key != bot.key]
            versions = frozenset((opponent.id, opponent.season_version) for opponent in opponents)
            groups[versions].append(match)
    return groups
