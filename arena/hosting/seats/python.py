"""A Python bot that runs apart from the referee: the other end of `inside.serving`."""

import json
import marshal
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import msgspec
import numpy as np

from arena.game import faults, moves
from arena.game.entrant import BotInfo, SeatSpec, Source
from arena.game.faults import Fault
from arena.game.packed import Array
from arena.game.rules import Rules
from arena.game.scoring import THROWS
from arena.hosting.failures import BotProcessFailed, out_of_memory
from arena.hosting.inside.answering import (
    WATCH_RETURNS,
    Forfeits,
    decide_request,
    forget_request,
    observe_request,
    offers_request,
)
from arena.hosting.inside.child import LENGTH, REQUEST_AT, is_mapped
from arena.hosting.inside.loading import main_file
from arena.hosting.inside.serving import MAGIC, REPLY
from arena.hosting.link import Link, pickled
from arena.hosting.seats.base import RemoteSeat
from arena.hosting.snapshot import Snapshot
from arena.plugins.manager import plugin_packages
from arena.text import from_file_name, printable

Notes = TypeVar("Notes")

_MAX_COMPILED_BYTES = 200_000
_RUBBISH = Fault(faults.PROTOCOL, "broke the protocol: it wrote rubbish to the referee's channel")


class _Loaded(msgspec.Struct):
    """Holds a process's answer to an order: why it failed, or the bots that it was to list."""

    failed: Fault | None = None
    bots: list[BotInfo] = []


class PythonSeat(RemoteSeat):
    def __init__(
        self, spec: SeatSpec, start: Callable[[], Link], bytecode: Callable[[Source, str], bytes]
    ) -> None:
        super().__init__(spec, start)
        self._bytecode = bytecode
        self._batched = spec.entrant.info.batched

    def _handshake(self, link: Link) -> None:
        """Send the bot's process its order to play, and wait until the bot has loaded."""
        source = self._spec.entrant.source
        bytecode = self._bytecode(source, link.folder) if source.in_folder else b""
        _give_order(link, source, bytecode, tuple(self._spec.order()), link.limits.load_seconds)

    def watch_returns(self) -> None:
        """Have the bot's process note the line of the `return` that makes each move."""
        assert self._link
        _exchange(self._link, WATCH_RETURNS, self._link.limits.move_seconds)

    def _tell(self, observations: Array) -> None:
        assert self._link
        request = observe_request(observations)
        _exchange(self._link, request, self._link.limits.move_seconds, moves=observations.shape[1])

    def try_out(self) -> list[Fault]:
        """Load the bot, ask it about a few first throws and offers, and return its faults."""
        rules = self._spec.rules
        try:
            self.load()
            _, forfeits = self._decide(_first_throws(rules, self._spec.games))
            if rules.take_over and self._takes_over:
                forfeits += self._answer_offers(_some_offers(rules, self._spec.games))[1]
            return [fault for fault, _ in forfeits]
        except BotProcessFailed as failure:
            return [failure.fault]
        finally:
            self.close()

    def _forget(self, games: Sequence[int]) -> None:
        assert self._link
        _exchange(self._link, forget_request(games), self._link.limits.move_seconds)

    def _decide(self, positions: Array) -> tuple[bytes, Forfeits]:
        return self._ask_process(positions, decide_request(positions, self._batched))

    def _answer_offers(self, offers: Array) -> tuple[bytes, Forfeits]:
        return self._ask_process(offers, offers_request(offers, self._batched))

    def _ask_process(self, positions: Array, request: bytes | memoryview) -> tuple[bytes, Forfeits]:
        """Ask the bot's process for a move at each position. Return the moves, and why any forfeit.

        The reply is not trusted: one that does not fit the request raises `BotProcessFailed`.
        """
        link = self._link
        assert link
        count = positions.shape[1]
        batched = self._batched
        seconds = link.limits.call_seconds(count) if batched else link.limits.move_seconds
        codes, notes = _exchange(link, request, seconds, count)
        if len(codes) != count:
            raise BotProcessFailed(_RUBBISH)
        if not notes:
            return codes, []
        forfeits = _read(notes, Forfeits)
        asked = set(positions[moves.GAME].tolist())
        if not all(games and asked.issuperset(games) for _, games in forfeits):
            raise BotProcessFailed(_RUBBISH)
        return codes, [(_checked(fault, link), games) for fault, games in forfeits]


def _first_throws(rules: Rules, games: int) -> Array:
    """Return opening positions of two players, with a spread of throws that can score."""
    throws = [
        number
        for number, dice in enumerate(THROWS)
        if len(dice) == rules.dice and rules.keeps(dice)
    ]
    positions = np.zeros((moves.row_count(2), games), np.int32)
    positions[moves.GAME] = range(games)
    positions[moves.ROUND] = 1
    # Neighbours in the list are much alike, so only every 37th is taken.
    positions[moves.THROW] = np.resize(throws[::37], games)
    return positions


def _some_offers(rules: Rules, games: int) -> Array:
    """Return early offers between two players, with each number of dice in turn."""
    offers = np.zeros((moves.row_count(2), games), np.int32)
    offers[moves.GAME] = range(games)
    offers[moves.ROUND] = 1
    offers[moves.ENTERED] = True
    offers[moves.THROW] = moves.OFFER + 1 + np.arange(games) % rules.dice
    offers[[moves.TURN_POINTS, moves.OPPONENTS]] = 500
    return offers


def describe_through(link: Link, source: Source, seconds: float) -> list[BotInfo]:
    """Have a new process list the bots of a source within `seconds`, and end it."""
    try:
        bots = _give_order(link, source, b"", (), seconds).bots
    except BotProcessFailed as failure:
        link.end()  # This reads the last of what it printed.
        failure.log = link.log
        raise
    finally:
        link.end()
    if not bots:
        raise BotProcessFailed(_RUBBISH)
    return [
        replace(
            bot,
            description=bot.description[:1000],
            plays=printable(bot.plays[:300]),
            passed_over=tuple(printable(remark[:300]) for remark in bot.passed_over[:20]),
        )
        for bot in bots
    ]


def compile_main_file(snapshot: Snapshot, source: Source, folder: str) -> bytes:
    """Return the bytecode of a source's main file, to spare each batch's process the work.

    If the file is large or does not compile, the result is empty, and the process compiles it.
    """
    files = snapshot.manifest(source.digest)
    is_package = source.location not in files
    name = f"{source.location}/__init__.py" if is_package else source.location
    file = snapshot.path(files.get(name, "missing"))
    path = from_file_name(main_file(f"{folder}{os.sep}{source.location}", is_package))
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if file.stat().st_size <= _MAX_COMPILED_BYTES:
            code = compile(file.read_bytes(), path, "exec", dont_inherit=True, optimize=0)
            return marshal.dumps(code)
    return b""


def _give_order(
    link: Link, source: Source, bytecode: bytes, play: object, seconds: float
) -> _Loaded:
    """Have a process load a source, and return its answer. Raises `BotProcessFailed`.

    `play` holds the fields of a `PlayOrder`. If it is empty, the process lists the source's bots.
    """
    # As bytes, since the process reads file names as UTF-8 whatever our locale is.
    names = os.fsencode(source.location), os.fsencode(link.folder)
    withheld_plugins = None  # This means that the book is open.
    if source.closed_book:
        # The guest has no plugins, and their names would count towards its fuel.
        withheld_plugins = () if link.is_repeatable else plugin_packages()
    _, notes = _exchange(link, pickled((*names, bytecode, play, withheld_plugins)), seconds)
    loaded = _read(notes, _Loaded) if notes else _Loaded()
    if loaded.failed:
        raise BotProcessFailed(_checked(loaded.failed, link))
    return loaded


def _exchange(
    link: Link, request: bytes | memoryview, seconds: float, moves: int = 0
) -> tuple[bytes, bytes]:
    """Send a request, and return the moves and the notes of the reply."""
    length = len(request)
    if is_mapped(length, len(link.mapped)):
        link.mapped[REQUEST_AT : REQUEST_AT + length] = request
        request = b""
    return link.exchange(LENGTH.pack(length) + request, _take_frame, seconds, moves)


def _read(notes: bytes, kind: type[Notes]) -> Notes:
    """Parse the JSON notes of a reply as this type. Raises `BotProcessFailed` if that fails."""
    try:
        return msgspec.convert(json.loads(notes), kind)
    except (ValueError, msgspec.ValidationError, RecursionError):
        raise BotProcessFailed(_RUBBISH) from None


def _checked(fault: Fault, link: Link) -> Fault:
    """Return a fault that a bot's process reported, with its texts cut to a safe length.

    Raises `BotProcessFailed` at a kind that only the referee can find, such as a timeout.
    """
    if fault.kind not in (faults.EXCEPTION, faults.ILLEGAL_MOVE, faults.MEMORY, faults.KILLED):
        raise BotProcessFailed(_RUBBISH)
    # A bot's own `MemoryError` does not say that a limit caused it.
    cause = out_of_memory(link.limits) if fault.kind == faults.MEMORY else fault
    return Fault(
        kind=fault.kind,
        message=cause.message[: faults.MAX_MESSAGE],
        error=fault.error[:200],
        file=fault.file[:200],
        line=abs(fault.line) % 10**7,
        traceback=fault.traceback[: faults.MAX_TRACEBACK],
        repeatable=link.is_repeatable,
    )


def _take_frame(received: bytes) -> tuple[tuple[bytes, bytes] | None, bytes]:
    """Split what has come into the moves and notes of a whole reply, if any, and the rest."""
    if received[: len(MAGIC)] != MAGIC and not MAGIC.startswith(received):
        raise BotProcessFailed(_RUBBISH)
    if len(received) < REPLY.size:
        return None, received
    _, codes_length, notes_length = REPLY.unpack_from(received)
    middle = REPLY.size + codes_length
    end = middle + notes_length
    if len(received) < end:
        return None, received
    return (received[REPLY.size : middle], received[middle:end]), received[end:]
