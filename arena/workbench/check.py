"""Trying a bot against the built-in ones, to see what breaks it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from arena import strategies
from arena.catalog.catalog import numbered
from arena.catalog.discovery import installed_bot
from arena.catalog.folder import why_passed_over
from arena.config.choices import bots_in, complete, is_path, pick, submission_at
from arena.config.lineup import missing_params
from arena.config.spec import RunSpec
from arena.errors import InputError
from arena.events import note
from arena.game import moves
from arena.game.batch import positions_of
from arena.game.bot import View
from arena.game.story import throws_of
from arena.hosting.batches import Batch
from arena.hosting.entrant import Entrant, SeatSpec
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Launcher
from arena.store.games import StoredGame, find_game, records_of
from arena.store.models import RunFault
from arena.tournament.runner import FinishedRun
from arena.workbench.session import Session

_RIVALS = ("Threshold", "Grandma", "Chaser", "Timid", "Daredevil", "Random", "MaxScore")


@dataclass(frozen=True)
class Check:
    bot: str
    finished: FinishedRun
    faults: list[RunFault]


def check(session: Session, choice: str) -> Iterator[Check]:
    """Play each bot that the choice names. Built-in bots fill the table."""
    settings = replace(session.settings, analysis=False)
    rivals = [installed_bot(getattr(strategies, name)) for name in _RIVALS[: settings.players - 1]]
    for bot in _bots_named(session, choice):
        spec = RunSpec.one_table(settings, "check", numbered([bot, *rivals]))
        finished = session.play(spec)
        own = [fault for fault in finished.outcome.faults if fault.bot == bot.name]
        yield Check(bot.name, finished, [_narrowed(session, spec, finished, f) for f in own])


def _bots_named(session: Session, choice: str) -> list[Entrant]:
    """A file's bots as the tournament would enter them, if there is a tournament."""
    if not is_path(choice):
        return pick(session.finder, choice)
    path = submission_at(session.finder, choice)
    reason = why_passed_over(path)
    if reason and session.settings.path:
        raise InputError(f"{path.name} would be left out: {reason}.")
    if reason:
        note(f"Warning: a tournament would leave {path.name} out: {reason}.")
    bots = bots_in(session.finder, path, session.settings.name_by)
    return [bot for bot in bots if not missing_params(bot)] or [complete(bots[0])]


def _narrowed(session: Session, spec: RunSpec, finished: FinishedRun, fault: RunFault) -> RunFault:
    """Of a call that failed, the one position that fails alone. It halves them until it is left."""
    if fault.among == 1:
        return fault
    game = find_game(session.store, f"{finished.run.id}.{fault.game}")
    bots, player = {bot.name: bot for bot in spec.entrants}, game.players.index(fault.bot)
    players = tuple(bots[name] for name in game.players)
    batch = Batch(game.run.seed, game.match.stage, players, game.batch.rotation, game.deals)
    seat, suspects = batch.seat_spec(spec.rules, player), list(_forfeited_at(game, player))
    while len(suspects) > 1:
        halves = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        launcher = session.finder.launcher
        suspects = next((half for half in halves if _fails(launcher, seat, half, fault)), [])
    if not suspects:  # It takes several positions together, or the bot's earlier calls.
        return fault
    ((place, view),) = suspects
    guilty = game.match.game_id(game.deals[place], game.batch.rotation)
    return replace(fault, position=repr(view), game=guilty, among=1)


def _forfeited_at(game: StoredGame, player: int) -> Iterator[tuple[int, View]]:
    """For each game of the same batch that the player forfeited: its place, and the position."""
    rules, records = game.run.setup.rules, records_of(game.match, game.batch)
    seats = records.seats(game.batch.rotation)[:, player]
    for place, one in enumerate(records.parts(1)):
        throws = throws_of(one.trace(rules), rules) if moves.FORFEIT in one.moves else []
        for throw in throws:
            if throw.move == moves.FORFEIT and throw.seat == seats[place]:
                yield place, throw.view


def _fails(
    launcher: Launcher, spec: SeatSpec, asked: list[tuple[int, View]], fault: RunFault
) -> bool:
    places, views = zip(*asked)
    with launcher.shared_generators(spec.seed), closing(launcher.seat(spec)) as seat:
        try:
            seat.load()
            found = [each for each, _ in seat.ask(positions_of(views, places))[1]]
        except BotProcessFailed as failure:
            found = [failure.fault]
    return any(each.group == fault.group for each in found)
