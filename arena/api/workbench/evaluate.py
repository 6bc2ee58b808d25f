"""Playing candidates against one field, each on the very same dice."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.api.workbench.session import Rivals, Session
from arena.entrants.catalog import numbered
from arena.game.entrant import Entrant
from arena.history.view import RunView
from arena.solver.round_cap import cap_matters
from arena.stats.gains import Gain, gain_of
from arena.stats.outcomes import Evaluation
from arena.stats.standings import standings_of, without_costs
from arena.stats.tally import Tally
from arena.tournament.formats.in_stages import InStages
from arena.tournament.runner import FinishedRun
from arena.tournament.spec import ChosenFormat, RunSpec

GAMES = 2000

_RivalId = tuple[str, str, int]
"""A rival is known by its name, its version, and how many copies sit before it at its table."""


@dataclass(frozen=True)
class Evaluated:
    """The results of some candidates. Both lists are in the order of the candidates.

    Each candidate is the first bot of its tallies.
    """

    evaluations: list[Evaluation]
    tallies: list[list[Tally]]
    finished: FinishedRun

    def gain(self, one: int, other: int) -> Gain:
        """Return how much more one candidate wins than another, and the interval of that gain.

        `one` and `other` are places among the candidates. The luck is taken out if it is known.
        """
        pairs = zip(self.tallies[one], self.tallies[other])
        return gain_of([((a, a.bots[0]), (b, b.bots[0])) for a, b in pairs])


def evaluate(
    session: Session, candidates: Sequence[Entrant], rivals: Rivals, quiet: bool = False
) -> Evaluated:
    """Play every candidate against the same rivals, in one run.

    The dice, the seats and the rivals' random numbers follow from the settings' seed alone.
    """
    stages = on_equal_terms(candidates, rivals)
    tables = [table for stage in stages for table in stage]
    games_a_stage = math.ceil(session.settings.games / len(stages))
    spec = RunSpec.at_tables("evaluate", session.settings, tables)
    spec = spec.with_settings(same_dice=True, games=games_a_stage)
    keys = [[keys_at(table) for table in stage] for stage in stages]
    format_ = InStages([bot.key for bot in spec.field.entrants], keys)
    chosen = ChosenFormat("gauntlet", lambda _: format_)
    finished = session.play(replace(spec, format=chosen, quiet=quiet))
    # Every stage has one match for each candidate, in the order of the candidates.
    by_candidate = [finished.tallies[at :: len(candidates)] for at in range(len(candidates))]
    evaluations = [_evaluation(tallies, finished.view) for tallies in by_candidate]
    return Evaluated(evaluations, by_candidate, finished)


def keys_at(table: Sequence[Entrant]) -> tuple[str, ...]:
    """Return the keys of the bots at a table."""
    return tuple(bot.key for bot in table)


def on_equal_terms(candidates: Sequence[Entrant], rivals: Rivals) -> list[list[list[Entrant]]]:
    """Return a stage for each set of rivals, in which each candidate has a table with them.

    Keys decide the order round a table, so every candidate gets a key that sorts before the
    rivals'.
    """
    ids_by_stage = [_rival_ids(opponents) for opponents in rivals]
    distinct_rivals: dict[_RivalId, Entrant] = {}
    for ids, opponents in zip(ids_by_stage, rivals):
        distinct_rivals.update(zip(ids, opponents))

    bots = numbered([replace(bot, person="") for bot in (*candidates, *distinct_rivals.values())])
    bots = [replace(bot, fixed_key=f"{at:06}") for at, bot in enumerate(bots)]
    keyed_candidates = bots[: len(candidates)]
    keyed_rivals = dict(zip(distinct_rivals, bots[len(candidates) :]))

    stages = []
    for ids in ids_by_stage:
        seated = [keyed_rivals[rival_id] for rival_id in ids]
        stages.append([[candidate, *seated] for candidate in keyed_candidates])
    return stages


def _rival_ids(opponents: Sequence[Entrant]) -> list[_RivalId]:
    """Return each opponent's name, its version, and how many copies of it sit before it."""
    return [(bot.name, bot.version, opponents[:at].count(bot)) for at, bot in enumerate(opponents)]


def _evaluation(tallies: Sequence[Tally], view: RunView) -> Evaluation:
    """Sum up one candidate's tallies, in which it is the first bot."""
    keys = list(dict.fromkeys(key for tally in tallies for key in tally.bots))
    rows = standings_of(keys, tallies)
    if cap_matters(view.run.setup.rules):
        rows = without_costs(rows)
    row = next(row for row in rows if row.bot == keys[0])
    return Evaluation(
        bot=view.labels[row.bot],
        against=tuple(view.labels[key] for key in keys[1:]),
        games=row.games,
        win_rate=row.win_rate,
        win_rate_ci=row.win_rate_ci,
        adjusted_win_rate=row.adjusted_win_rate,
        adjusted_win_rate_ci=row.adjusted_win_rate_ci,
        given_away=row.given_away,
        wasted=row.wasted,
        faults=row.faults,
        seed=view.results.seed,
        estimated=view.results.estimated,
    )
