"""Pricing a bot's mistakes."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec.structs import asdict

from arena.analysis.review import CostlyHabit, Review
from arena.config.choices import BotChoice
from arena.config.spec import RunSpec
from arena.solver.cache import solve
from arena.solver.judging import KINDS
from arena.tournament.runner import FinishedRun
from arena.workbench.session import Session


def review(
    session: Session, choice: BotChoice, against: Sequence[BotChoice], top: int
) -> tuple[Review, FinishedRun]:
    """Play the bot at a table filled by `against`, and list the `top` habits that cost it most."""
    rules, (bot, *rivals) = session.settings.rules, session.fill_table([choice], against)
    solve(rules, estimate=True)  # Without values there is nothing to say.
    spec = RunSpec.one_table(session.settings, "review", [bot, *rivals])
    finished = session.play(replace(spec, reviewed=bot.name))
    row, mistakes = finished.results.standing(bot.name), finished.findings.mistakes
    kinds = dict(zip(KINDS, (mistakes.costs / row.games).tolist()))
    # What is left over was lost in games that the bot never came to.
    played = sum(cost for kind, cost in kinds.items() if kind != "forfeits")
    kinds["forfeits"] = max((row.given_away or 0) - played, 0)
    positions = []
    for habit in sorted(mistakes.habits.values(), key=lambda each: -each.total)[:top]:
        first = replace(habit.first, game=f"{finished.run.id}.{habit.first.game}").example(rules)
        positions.append(
            CostlyHabit(**asdict(first), kind=habit.kind, times=habit.times, total=habit.total)
        )
    found = Review(
        bot=bot.name,
        against=", ".join(rival.name for rival in rivals),
        games=row.games,
        win_rate=row.win_rate,
        adjusted_win_rate=row.adjusted_win_rate or 0.0,
        given_away=row.given_away or 0.0,
        kinds={k: round(cost, 6) for k, cost in kinds.items() if k != "forfeits" or row.faults},
        positions=positions,
        players=spec.players,
        estimated=finished.results.estimated,
    )
    return found, finished
