"""Gathering a season's editions from the store."""

from arena.errors import DamagedData, InputError
from arena.events import note
from arena.history.history import Counted, History
from arena.history.names import person_in
from arena.stats.season import Edition, Season, season_of
from arena.stats.tally import Moments


def counted_editions(history: History, until: int | None = None) -> list[Counted]:
    """Those that can be read, as they stood after the run `until`."""
    counted = []
    for run in history.editions(until):
        try:
            counted.append(history.counted(run, follow_aliases=True))
        except DamagedData as error:
            note(f"The edition {run.edition} is left out. {error}")
    if not counted:
        raise DamagedData("No edition can be read.")
    return counted


def load_season(history: History, counted: list[Counted]) -> Season:
    """The rating pools the editions with the rules and the table of the last."""
    setups, last = [each.run.setup for each in counted], counted[-1].run
    # An older run counted every document in bots/ as part of each bot.
    today = {old: setup.bots[n] for setup in setups for n, old in setup.with_documents.items()}
    editions = []
    for each, setup in zip(counted, setups):
        ranks = {row.bot: row.rank for row in each.results.standings}
        versions = {each.names[name]: today.get(code, code) for name, code in setup.bots.items()}
        evidence = each.outcome.evidence
        editions.append(
            Edition(
                name=str(each.run.edition),
                versions={name: code for name, code in versions.items() if name in ranks},
                ranks=ranks,
                matches={key: (bots, Moments.from_stored(sums)) for key, bots, sums in evidence},
                rated=(setup.rules, setup.players) == (last.setup.rules, last.setup.players),
            )
        )
    if not any(edition.ranks for edition in editions):
        raise InputError("Every entrant of the season is disqualified.")
    barred = dict.fromkeys(name for each in counted for name in each.results.disqualified)
    barred |= {name: None for identity, name in history.out.items() if person_in(identity)}
    return season_of(last.name, editions, history.best_editions, tuple(barred))
