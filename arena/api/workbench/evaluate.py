"""Playing candidates against one field, each on the very same dice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.api.workbench.session import Rivals, Session
from arena.entrants.catalog import numbered
from arena.game.entrant import Entrant
from arena.history.view import RunView
from arena.stats.gains import Gain, gain_of
from arena.stats.outcomes import Evaluation
from arena.stats.standings import standings_of
from arena.stats.tally import Tally
from arena.tournament.formats.in_stages import InStages
from arena.tournament.runner import FinishedRun
from arena.tournament.spec import ChosenFormat, RunSpec

GAMES = 2000


@dataclass(frozen=True)
class Evaluated:
    """The lists follow the candidates. Each candidate is the first bot of its tallies."""

    evaluations: list[Evaluation]
    tallies: list[list[Tally]]
    finished: FinishedRun

    def gain(self, one: int, other: int) -> Gain:
        """How much more one candidate wins than another, without luck if that is known."""
        pairs = zip(self.tallies[one], self.tallies[other])
        return gain_of([((a, a.bots[0]), (b, b.bots[0])) for a, b in pairs])


def evaluate(
    session: Session, candidates: Sequence[Entrant], rivals: Rivals, quiet: bool = False
) -> Evaluated:
    """The dice, the seats and the rivals' random numbers follow from the settings' seed alone."""
    stages, settings = on_equal_terms(candidates, rivals), session.settings
    spec = RunSpec.at_tables("evaluate", settings, [table for stage in stages for table in stage])
    spec = spec.with_settings(same_dice=True, games=-(-settings.games // len(stages)))
    keys = [[tuple(bot.key for bot in table) for table in stage] for stage in stages]
    format_ = InStages([bot.key for bot in spec.field.entrants], keys)
    chosen = ChosenFormat("gauntlet", lambda _: format_)
    finished = session.play(replace(spec, format=chosen, quiet=quiet))
    tallies = [finished.tallies[at :: len(candidates)] for at in range(len(candidates))]
    return Evaluated([_evaluation(own, finished.view) for own in tallies], tallies, finished)


def on_equal_terms(candidates: Sequence[Entrant], rivals: Rivals) -> list[list[list[Entrant]]]:
    """For each set of rivals, a table for each candidate.

    Keys decide the order round a table, so every candidate's sorts before the rivals'.
    """
    places = [
        [(bot.name, bot.version, own[:at].count(bot)) for at, bot in enumerate(own)]
        for own in rivals
    ]
    others = {place: bot for row, own in zip(places, rivals) for place, bot in zip(row, own)}
    bots = numbered([replace(bot, person="") for bot in (*candidates, *others.values())])
    bots = [replace(bot, fixed_key=f"{at:06}") for at, bot in enumerate(bots)]
    seated = dict(zip(others, bots[len(candidates) :]))
    return [
        [[bot, *map(seated.__getitem__, row)] for bot in bots[: len(candidates)]] for row in places
    ]


def _evaluation(tallies: Sequence[Tally], view: RunView) -> Evaluation:
    keys = list(dict.fromkeys(key for tally in tallies for key in tally.bots))
    row = next(row for row in standings_of(keys, tallies) if row.bot == keys[0])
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
