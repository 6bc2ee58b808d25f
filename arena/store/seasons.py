"""Gathering a season's editions from the store."""

from collections.abc import Mapping, Sequence

from arena.errors import DamagedData
from arena.events import note
from arena.stats.season import Edition, Season, season_of
from arena.stats.tally import Moments
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold


def editions_of(store: Store, file: str, until: int | None = None) -> list[Run]:
    """The latest finished run of each edition, in the order in which editions were first run."""
    latest: dict[str, Run] = {}
    for run in store.runs():
        if run.file == file and run.edition and run.finished and run.id <= (until or run.id):
            latest[fold(run.edition)] = run
    return list(latest.values())


def load_season(store: Store, runs: Sequence[Run], aliases: Mapping[str, str] | None) -> Season:
    """Rate these editions together. Without `aliases`, those of the newest run count."""
    editions: dict[Run, Edition] = {}
    for run in runs:
        try:
            editions[run] = _edition(store, run)
        except DamagedData as error:
            note(f"The edition {run.edition} is left out. {error}")
    if not editions:
        raise DamagedData("No edition can be read.")
    last = list(editions)[-1]
    if aliases is None:
        aliases = max(editions, key=lambda run: run.id).setup.aliases
    game = last.setup.rules, last.setup.players
    same = [run for run in editions if (run.setup.rules, run.setup.players) == game]
    # An older run counted every document in bots/ as part of each bot.
    today = {old: run.setup.bots[n] for run in same for n, old in run.setup.with_documents.items()}
    for run in same:
        versions = editions[run].versions
        versions |= {name: today.get(code, code) for name, code in versions.items()}
    left_out = [str(run.edition) for run in editions if run not in same]
    return season_of(last.name, [editions[run] for run in same], aliases, left_out)


def _edition(store: Store, run: Run) -> Edition:
    outcome = store.outcome(run)
    ranks = {row.bot: row.rank for row in store.results(run, outcome).standings}
    if ranks.keys() != run.setup.bots.keys():
        raise run.damaged("its setup and its results name different bots")
    matches: dict[str, tuple[Sequence[str], Moments]] = {
        key: (bots, Moments.from_stored(moments)) for key, bots, moments in outcome.evidence
    }
    return Edition(str(run.edition), dict(run.setup.bots), ranks, matches)
