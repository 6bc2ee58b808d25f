"""Pricing a bot's mistakes."""

from collections.abc import Sequence
from dataclasses import replace

from arena.analysis.offers import offers_met
from arena.analysis.review import Review
from arena.api.workbench.session import Session
from arena.arguments import argument
from arena.config.parsing import Value
from arena.entrants.choices import BotChoice
from arena.errors import InputError
from arena.report.coaching import declining_lines, review_text
from arena.solver.cache import solve
from arena.solver.round_cap import refuse_low_cap
from arena.tournament.spec import RunSpec

GAMES = 2000
TOP = 5
SEED = "review"


class _PrintableReview(Review):
    def __str__(self) -> str:
        return review_text(self, None)


def review(session: Session, choice: BotChoice, against: Sequence[BotChoice], top: int) -> Review:
    """Play the bot at a table filled by `against`, and list the `top` habits that cost it most."""
    top = Value.of(top, argument("top")).whole()
    if top < 0:
        raise InputError(f"{argument('top')} cannot be negative.")
    rules = session.settings.rules
    bot, *rivals = session.fill_table([choice], against)
    refuse_low_cap(rules)
    solve(rules, estimate=True)  # Without values there is nothing to say.
    spec = RunSpec.at_tables("review", session.settings, [[bot, *rivals]])
    finished = session.play(replace(spec, reviewed=bot.key))
    session.remark_on(finished)
    row = finished.view.results.standing(bot.name)
    mistakes = finished.findings.mistakes
    met = offers_met(session.store, finished.run, bot.key)
    return _PrintableReview(
        bot=bot.name,
        against=", ".join(rival.name for rival in rivals),
        games=row.games,
        win_rate=row.win_rate,
        adjusted_win_rate=row.adjusted_win_rate or 0.0,
        given_away=row.given_away or 0.0,
        kinds=mistakes.by_kind(rules, row.games, row.given_away or 0.0, row.faults > 0),
        positions=mistakes.costliest(rules, top, finished.run.id),
        players=spec.settings.players,
        estimated=finished.view.results.estimated,
        wasted=row.wasted,
        faults=row.faults,
        warnings=tuple(declining_lines(bot, met, row.games)),
    )
