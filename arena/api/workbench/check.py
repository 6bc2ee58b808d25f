"""Trying a bot against the built-in ones, to see what breaks it."""

import os
from collections.abc import Sequence
from dataclasses import replace

from arena import strategies
from arena.analysis.offers import offers_met
from arena.api.workbench.replay_bot import rerun_of
from arena.api.workbench.session import Session
from arena.arguments import argument
from arena.entrants.catalog import numbered
from arena.entrants.choices import BotChoice, bots_in, complete, is_path, pick, submission_at
from arena.entrants.discovery import installed_bot
from arena.entrants.folder import why_passed_over
from arena.entrants.params import missing_params
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.news import note
from arena.report import coaching
from arena.report.logs import write_logs
from arena.report.summary import fault_lines, replay_hint
from arena.stats.outcomes import Check
from arena.store.games import find_game
from arena.store.models import Run, RunFault
from arena.tournament.spec import RunSpec

_RIVALS = ("Threshold", "Grandma", "Chaser", "Timid", "Daredevil", "Random", "MaxScore")

GAMES = 400
SEED = "check"


def check(session: Session, choice: BotChoice) -> list[Check]:
    """Check each bot that the choice names, in a run of its own."""
    checks = []
    for bot in bots_named(session, choice):
        checks += check_bots(session, [bot])
    return checks


def check_bots(session: Session, bots: Sequence[Entrant]) -> list[Check]:
    """Check all the bots in one run. Each has a table of its own, which built-in bots fill."""
    settings = replace(session.settings, analysis=False)
    rivals = [installed_bot(getattr(strategies, name)) for name in _RIVALS[: settings.players - 1]]
    rivals = numbered([*bots, *rivals])[len(bots) :]
    tables = [(bot, *rivals) for bot in bots]
    finished = session.play(RunSpec.at_tables("check", settings, tables))
    view = finished.view
    logs = finished.logs
    hint = replay_hint(session.store, finished.run)
    lines_on_logs = write_logs(logs, session.store, finished.run.id)
    checks = []
    for bot in bots:
        row = view.results.standing(bot.name)
        profile = view.outcome.profiles[bot.name]
        faults = [fault for fault in view.outcome.faults if fault.bot == bot.name]
        if len(bots) == 1:  # Narrowing a fault down takes too many calls to do it for many bots.
            faults = [_narrowed(session, bot, finished.run, fault) for fault in faults]
        verdict = coaching.check_verdict(row, [rival.name for rival in rivals], profile)
        warnings = coaching.habit_lines(bot.name, profile, hint, positions=True)
        if bot.info.knows_of_offers and not settings.rules.take_over:
            warnings.append(
                f"Warning: {bot.name}'s take_over was not tried, since these rules make no offers. "
                f"To try it, give {argument('rules')} with `take_over: true`."
            )
        met = offers_met(session.store, finished.run, bot.key)
        warnings += coaching.declining_lines(bot, met, row.games)
        warnings += [f"Passed over: {statement}" for statement in bot.info.passed_over]
        lines = [verdict, *fault_lines(faults, hint, tracebacks=True), *warnings, *lines_on_logs]
        checks.append(
            Check(
                bot=bot.name,
                games=row.games,
                win_rate=row.win_rate,
                faults=tuple(faults),
                void_stops=profile.void,
                sure_losses=profile.sure_loss,
                text="\n".join(lines),
                verdict=verdict,
                warnings=tuple(warnings),
                log=logs.get(bot.name, ""),
                run=finished.run.id if session.store.path else None,
            )
        )
    return checks


def bots_named(session: Session, choice: BotChoice) -> list[Entrant]:
    """Return the bots that a choice names. A file's are those that a tournament would enter."""
    if isinstance(choice, os.PathLike):
        choice = os.fspath(choice)
    if not (isinstance(choice, str) and is_path(choice)):
        return pick(session.finder, choice)
    path = submission_at(session.finder, choice)
    reason = why_passed_over(path)
    if reason and session.settings.path:
        raise InputError(f"{path.name} would be left out: {reason}.")
    if reason:
        note(f"Warning: a tournament would leave {path.name} out: {reason}.")
    bots = bots_in(session.finder, path, session.settings.name_by)
    playable = [bot for bot in bots if not missing_params(bot)]
    if playable:
        return playable
    return [complete(bots[0])]  # This raises the error that names the missing parameters.


def _narrowed(session: Session, bot: Entrant, run: Run, fault: RunFault) -> RunFault:
    """Return the fault with the one position that causes it, if such a position can be found.

    A call about many positions fails as a whole, so the bot is asked about them again. If none
    fails alone, the fault is returned as it is.
    """
    if fault.among == 1:
        return fault
    game = find_game(session.store, f"{run.id}.{fault.game}")
    failing = rerun_of(session.finder.launcher, game, bot.key, bot).failing_position(fault)
    if failing is None:
        return fault
    game_in_batch, position = failing
    return replace(fault, game=game.id_of(game_in_batch), position=repr(position), among=1)
