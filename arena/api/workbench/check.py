"""Trying a bot against the built-in ones, to see what breaks it."""

import os
from collections.abc import Sequence
from dataclasses import replace

from arena import strategies
from arena.api.workbench.replay_bot import rerun_of
from arena.api.workbench.session import Session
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


GAMES, SEED = 400, "check"


def check(session: Session, choice: BotChoice) -> list[Check]:
    """One for each bot that the choice names."""
    return [each for bot in bots_named(session, choice) for each in check_bots(session, [bot])]


def check_bots(session: Session, bots: Sequence[Entrant]) -> list[Check]:
    """In one run. Built-in bots fill each one's table."""
    settings = replace(session.settings, analysis=False)
    rivals = [installed_bot(getattr(strategies, name)) for name in _RIVALS[: settings.players - 1]]
    rivals = numbered([*bots, *rivals])[len(bots) :]
    finished = session.play(RunSpec.at_tables("check", settings, [(bot, *rivals) for bot in bots]))
    view, logs, hint = finished.view, finished.logs, replay_hint(session.store, finished.run)
    where, checks = write_logs(logs, session.store, finished.run.id), []
    for bot in bots:
        row, profile = view.results.standing(bot.name), view.outcome.profiles[bot.name]
        faults = [fault for fault in view.outcome.faults if fault.bot == bot.name]
        if len(bots) == 1:  # It takes many calls.
            faults = [_narrowed(session, bot, finished.run, fault) for fault in faults]
        verdict = coaching.check_verdict(row, [rival.name for rival in rivals], profile)
        warnings = coaching.habit_lines(bot.name, profile, hint, positions=True)
        warnings += [f"Passed over: {each}" for each in bot.info.passed_over]
        lines = [verdict, *fault_lines(faults, hint, tracebacks=True), *warnings, *where]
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
    """A file's bots as the tournament would enter them, if there is a tournament."""
    choice = os.fspath(choice) if isinstance(choice, os.PathLike) else choice
    if not (isinstance(choice, str) and is_path(choice)):
        return pick(session.finder, choice)
    path = submission_at(session.finder, choice)
    reason = why_passed_over(path)
    if reason and session.settings.path:
        raise InputError(f"{path.name} would be left out: {reason}.")
    if reason:
        note(f"Warning: a tournament would leave {path.name} out: {reason}.")
    bots = bots_in(session.finder, path, session.settings.name_by)
    return [bot for bot in bots if not missing_params(bot)] or [complete(bots[0])]


def _narrowed(session: Session, bot: Entrant, run: Run, fault: RunFault) -> RunFault:
    """For a call that failed, the position that fails alone."""
    if fault.among == 1:
        return fault
    game = find_game(session.store, f"{run.id}.{fault.game}")
    guilty = rerun_of(session.finder.launcher, game, bot.key, bot).failing_position(fault)
    if guilty is None:
        return fault
    return replace(fault, game=game.id_of(guilty[0]), position=repr(guilty[1]), among=1)
