"""Trying a bot against the built-in ones, to see what breaks it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from arena import strategies
from arena.catalog.catalog import numbered
from arena.catalog.discovery import installed_bot
from arena.catalog.folder import why_passed_over
from arena.config.choices import BotChoice, bots_in, complete, is_path, pick, submission_at
from arena.config.params import missing_params
from arena.config.spec import RunSpec
from arena.errors import InputError
from arena.events import note
from arena.hosting.entrant import Entrant
from arena.store.games import find_game
from arena.store.models import RunFault
from arena.tournament.runner import FinishedRun
from arena.workbench.failed_call import failing_position, seat_spec_in
from arena.workbench.session import Session

_RIVALS = ("Threshold", "Grandma", "Chaser", "Timid", "Daredevil", "Random", "MaxScore")


@dataclass(frozen=True)
class Checked:
    bot: str
    finished: FinishedRun
    faults: list[RunFault]


def check(session: Session, choice: BotChoice) -> Iterator[Checked]:
    """Play each bot that the choice names."""
    for bot in _bots_named(session, choice):
        yield check_bot(session, bot)


def check_bot(session: Session, bot: Entrant) -> Checked:
    """Built-in bots fill the table."""
    settings = replace(session.settings, analysis=False)
    table = numbered([bot, *rivals_for(settings.players)])
    finished = session.play(RunSpec.one_table(settings, "check", table))
    own = [fault for fault in finished.outcome.faults if fault.bot == bot.name]
    return Checked(bot.name, finished, [_narrowed(session, bot, finished.run.id, f) for f in own])


def rivals_for(players: int) -> list[Entrant]:
    """The built-in bots that fill the table in a check."""
    return [installed_bot(getattr(strategies, name)) for name in _RIVALS[: players - 1]]


def _bots_named(session: Session, choice: BotChoice) -> list[Entrant]:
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


def _narrowed(session: Session, bot: Entrant, run: int, fault: RunFault) -> RunFault:
    """For a call that failed, the position that fails alone."""
    if fault.among == 1:
        return fault
    game = find_game(session.store, f"{run}.{fault.game}")
    spec = seat_spec_in(game, bot.name, bot)
    guilty = failing_position(session.finder.launcher, game, spec, fault)
    return replace(fault, game=guilty[0], position=repr(guilty[1]), among=1) if guilty else fault
