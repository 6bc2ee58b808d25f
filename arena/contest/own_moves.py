"""Asking a participant's own bot about every position of her matches."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from arena.config.choices import pick
from arena.config.spec import Settings, open_finder
from arena.contest.files import Refused
from arena.contest.match_file import FiledMatch, MatchFile
from arena.contest.submission import files_at, prepare
from arena.contest.verification import Disproved, batches_of, rules_of
from arena.errors import InputError
from arena.events import Progress, emit, task
from arena.game import moves
from arena.game.limits import Limits
from arena.game.records import Records
from arena.game.referee import Referee
from arena.game.rules import Rules
from arena.game.seats import rotated
from arena.game.tables import Array
from arena.game.views import view_at
from arena.history.kept import params_from_text
from arena.hosting.batches import Batch
from arena.hosting.entrant import Entrant
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Launcher
from arena.hosting.observing import Observer
from arena.hosting.seats.base import Seat


def verify_moves(file: MatchFile, choice: str, settings: Settings) -> int:
    """Returns how many moves the bot made again. Raises `Disproved` at the first other one.

    It is asked in the tournament's order and with its seeds, so that chance plays no part.
    """
    settings, asked = replace(settings, rules=rules_of(file), limits=_wider_limits(file)), 0
    with _bot(choice, settings) as (launcher, bot), task("", "matches", len(file.matches)):
        bot = replace(bot, params=bot.params or params_from_text(file.params))
        for match in file.matches:
            for at, records in enumerate(batches_of(file, match)):
                try:
                    asked += _replay(file, match, records, at % records.players, launcher, bot)
                except BotProcessFailed as failure:
                    raise InputError(f"The bot broke down: {failure.fault.message}") from None
            emit(Progress(1))
    return asked


def _wider_limits(file: MatchFile) -> Limits:
    """The participant's machine may be slower than the tournament's."""
    times = ("move_seconds", "game_seconds", "load_seconds")
    return replace(
        file.limits, **{key: min(10 * getattr(file.limits, key), 86_400) for key in times}
    )


@contextmanager
def _bot(choice: str, settings: Settings) -> Iterator[tuple[Launcher, Entrant]]:
    """A file or a folder is taken as `arena import` would take it."""
    path = Path(choice)
    with tempfile.TemporaryDirectory() as scratch, open_finder(settings) as finder:
        if path.exists():
            try:
                prepare(files_at(path), renamed=False).write(Path(scratch, "bot"))
            except Refused as error:
                raise InputError(f"{path} cannot play: {error}.") from None
        yield finder.launcher, pick(finder, Path(scratch, "bot") if path.exists() else choice)[0]


def _replay(
    file: MatchFile,
    match: FiledMatch,
    records: Records,
    rotation: int,
    launcher: Launcher,
    bot: Entrant,
) -> int:
    """One batch. The others make their recorded moves."""
    keys, rules = rotated(file.schedule[match.number - 1][0], rotation), launcher.hosting.rules
    deals, own = range(records.first_deal, records.first_deal + len(records)), keys.index(file.bot)
    players = tuple(replace(bot, dice_name=key) for key in keys)
    batch = Batch(file.seed, match.stage, players, rotation, deals, file.same_dice)
    spec, asked = batch.seat_spec(rules, own), 0
    with launcher.shared_generators(spec.seed), closing(launcher.seat(spec)) as seat:
        for positions, made, answers in _questions(records, rules, rotation, own, seat):
            asked += len(made)
            for at in np.flatnonzero(answers != made)[:1]:
                game = deals[positions[moves.GAME, at]] * len(keys) + rotation + 1
                view = view_at(positions, rules, at)
                now = answers[at] != moves.FORFEIT and f"would {moves.describe(view, answers[at])}"
                raise Disproved(
                    "The file is sound, but this bot does not make its moves. In game "
                    f"{match.number}.{game}, at {view!r}, the move was to "
                    f"{moves.describe(view, made[at])}; this bot {now or 'fails'}."
                )
    return asked


def _questions(
    records: Records, rules: Rules, rotation: int, own: int, seat: Seat
) -> Iterator[tuple[Array, Array, Array]]:
    """One player's positions, call by call as in the tournament, with the moves then and now.

    A forfeit is left out. It may have been for time or memory, and so not happen again.
    """
    games = records.moves.split(bytes([moves.END]))[:-1]
    absences = bytes(range(moves.ABSENT, moves.ABSENT + records.players))
    openings = [game[: len(game) - len(game.lstrip(absences))] for game in games]
    deals = range(records.first_deal, records.first_deal + len(games))
    referee = Referee(rules, records.players, records.key, deals, openings)
    starts = np.cumsum([0, *(len(game) + 1 for game in games)])
    seats = np.ascontiguousarray(records.seats(rotation).T, np.int8)
    observer = Observer(seat, len(games))
    seat.load()
    while not referee.finished:
        for player in range(records.players):
            positions = referee.positions(seats[player])
            waiting = positions[moves.GAME]
            made = np.frombuffer(records.moves, np.uint8)[
                starts[waiting] + referee.games["moves"][waiting]
            ]
            if player == own and (made != moves.FORFEIT).any():
                observer.before_asking(referee, seats[own], positions)
                asked = np.ascontiguousarray(positions[:, made != moves.FORFEIT])
                yield (
                    asked,
                    made[made != moves.FORFEIT],
                    np.frombuffer(seat.ask(asked)[0], np.uint8),
                )
            referee.play(made.tobytes())
