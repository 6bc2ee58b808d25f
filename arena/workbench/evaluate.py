"""Playing candidates against one field, each on the very same dice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.catalog.catalog import numbered
from arena.config.spec import RunSpec
from arena.events import Event, listening
from arena.hosting.entrant import Entrant
from arena.stats.estimates import ADJUSTED_SWING, RAW_SWING, Evidence, Z
from arena.stats.outcomes import Evaluation
from arena.stats.results import Interval
from arena.stats.standings import standings_of
from arena.stats.tally import Tally
from arena.tournament.events import MatchFinished
from arena.tournament.runner import FinishedRun, play
from arena.workbench.session import Session

GAMES = 2000


@dataclass(frozen=True)
class Evaluated:
    """The lists follow the candidates. Each candidate is the first bot of its tally."""

    evaluations: list[Evaluation]
    tallies: list[Tally]
    finished: FinishedRun

    def gain(self, one: int, other: int) -> tuple[float, Interval]:
        """How much more one candidate wins than another, without luck if that is known."""
        pair = self.tallies[one], self.tallies[other]
        players, analysed = len(pair[0].bots), pair[0].analysed
        tables = [[at, *range(2, players + 1)] for at in (0, 1)]
        moments = [tally.adjusted if analysed else tally.raw for tally in pair]
        swing = ADJUSTED_SWING if analysed else RAW_SWING
        rates = Evidence(players + 1, tables, moments, swing).win_rates()
        gain, error = float(rates.values[0] - rates.values[1]), Z * rates.spread_between(0, 1)
        return round(gain, 6), (round(gain - error, 6), round(gain + error, 6))


def evaluate(
    session: Session, candidates: Sequence[Entrant], field: Sequence[Entrant], quiet: bool = False
) -> Evaluated:
    """The dice, the seats and the field's random numbers follow from the settings' seed alone."""
    # Keys decide the order round the table, so every candidate's sorts before the field's.
    bots = [replace(bot, person="") for bot in (*candidates, *field)]
    bots = [replace(bot, dice_name=f"{at:06}") for at, bot in enumerate(numbered(bots))]
    tables = [(bot, *bots[len(candidates) :]) for bot in bots[: len(candidates)]]
    spec = RunSpec.at_tables(session.settings, "evaluate", tables)
    spec = replace(spec, same_dice=True, quiet=quiet)
    tallies: list[Tally] = []

    def listen(event: Event) -> None:
        if isinstance(event, MatchFinished):
            tallies.append(event.tally)

    with listening(listen):
        finished = play(spec, session.store, session.finder.launcher)
    return Evaluated([_evaluation(tally, finished) for tally in tallies], tallies, finished)


def _evaluation(tally: Tally, finished: FinishedRun) -> Evaluation:
    row = next(row for row in standings_of(tally.bots, [tally]) if row.bot == tally.bots[0])
    return Evaluation(
        bot=row.bot,
        against=tally.bots[1:],
        games=row.games,
        win_rate=row.win_rate,
        win_rate_ci=row.win_rate_ci,
        adjusted_win_rate=row.adjusted_win_rate,
        adjusted_win_rate_ci=row.adjusted_win_rate_ci,
        given_away=row.given_away,
        faults=row.faults,
        seed=finished.results.seed,
        estimated=finished.results.estimated,
    )
