"""Finding the one position that made a call about many of them fail."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from arena.game import moves
from arena.game.batch_bot import positions_of
from arena.game.bot import View
from arena.game.faults import Fault
from arena.game.seats import rotated
from arena.game.story import throws_of
from arena.hosting.batches import Batch
from arena.hosting.entrant import Entrant, SeatSpec
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Launcher
from arena.store.games import StoredGame, records_of


def seat_spec_in(game: StoredGame, name: str, bot: Entrant) -> SeatSpec:
    """A bot in the place that the named one had in this game's batch, with its seed."""
    keys = rotated(game.match.keys, game.batch.rotation)
    players = tuple(replace(bot, name=n, dice_name=key) for n, key in zip(game.players, keys))
    batch = Batch(
        game.run.seed,
        game.match.stage,
        players,
        game.batch.rotation,
        game.deals,
        game.run.setup.same_dice,
    )
    return batch.seat_spec(game.run.setup.rules, game.players.index(name))


def failing_position(
    launcher: Launcher, game: StoredGame, spec: SeatSpec, fault: Fault
) -> tuple[str, View] | None:
    """A game's id and the position, found by halving those that the batch was forfeited at.

    None if the fault takes several positions together, or the bot's earlier calls.
    """
    candidates = list(_forfeited_at(game, game.players.index(spec.entrant.name)))
    while len(candidates) > 1:
        halves = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        candidates = next((half for half in halves if _fails(launcher, spec, half, fault)), [])
    for place, view in candidates:
        return game.match.game_id(game.deals[place], game.batch.rotation), view
    return None


def _forfeited_at(game: StoredGame, player: int) -> Iterator[tuple[int, View]]:
    """For each game of the same batch that the player forfeited: its place, and the position."""
    rules, records = game.run.setup.rules, records_of(game.match, game.batch)
    seats = records.seats(game.batch.rotation)[:, player]
    for place, one in enumerate(records.parts(1)):
        throws = throws_of(one.trace(rules), rules) if moves.FORFEIT in one.moves else []
        for throw in throws:
            if throw.move == moves.FORFEIT and throw.seat == seats[place]:
                yield place, throw.view


def _fails(launcher: Launcher, spec: SeatSpec, asked: list[tuple[int, View]], fault: Fault) -> bool:
    places, views = zip(*asked)
    with launcher.shared_generators(spec.seed), closing(launcher.seat(spec)) as seat:
        try:
            seat.load()
            found = [each for each, _ in seat.ask(positions_of(views, places))[1]]
        except BotProcessFailed as failure:
            found = [failure.fault]
    return any(each.group == fault.group for each in found)
