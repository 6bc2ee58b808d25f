"""A Python bot in a process of its own: the referee's end of `inside.child`."""

import json
import marshal
import os
import pickle
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import msgspec

from arena.game import faults, moves
from arena.game.faults import Fault
from arena.game.tables import Array
from arena.hosting.channel import Channel
from arena.hosting.entrant import BotInfo, SeatSpec, Source
from arena.hosting.failures import BotProcessFailed, out_of_memory
from arena.hosting.inside.answering import Forfeits, decide_request, observe_request
from arena.hosting.inside.child import LENGTH, MAGIC, REPLY, REQUEST_AT, is_mapped
from arena.hosting.inside.loading import main_file
from arena.hosting.seats.base import RemoteSeat
from arena.hosting.snapshot import Snapshot
from arena.text import from_file_name

Notes = TypeVar("Notes")

_MAX_COMPILED_BYTES = 200_000
_RUBBISH = Fault(faults.PROTOCOL, "broke the protocol: it wrote rubbish to the referee's channel")


class _Loaded(msgspec.Struct):
    """The answer to an order."""

    failed: Fault | None = None
    bots: list[BotInfo] = []


class PythonSeat(RemoteSeat):
    def __init__(
        self, spec: SeatSpec, start: Callable[[], Channel], bytecode: Callable[[Source, str], bytes]
    ) -> None:
        super().__init__(spec, start)
        self._bytecode, self._batched = bytecode, spec.entrant.info.batched

    def _handshake(self, channel: Channel) -> None:
        source = self._spec.entrant.source
        bytecode = self._bytecode(source, channel.folder) if source.in_folder else b""
        _give_order(channel, source, bytecode, tuple(self._spec.order()))

    def tell(self, observations: Array) -> None:
        assert self._channel
        _exchange(self._channel, observe_request(observations), self._channel.limits.move_seconds)

    def ask(self, positions: Array) -> tuple[bytes, Forfeits]:
        channel, count, batched = self._channel, positions.shape[1], self._batched
        assert channel
        seconds = channel.limits.call_seconds(count) if batched else channel.limits.move_seconds
        codes, notes = _exchange(channel, decide_request(positions, batched), seconds)
        if len(codes) != count:
            raise BotProcessFailed(_RUBBISH)
        if not notes:
            return codes, []
        forfeits, asked = _read(notes, Forfeits), set(positions[moves.GAME].tolist())
        if not all(games and asked.issuperset(games) for _, games in forfeits):
            raise BotProcessFailed(_RUBBISH)
        return codes, [(_checked(fault, channel), games) for fault, games in forfeits]


def describe_through(channel: Channel, source: Source) -> list[BotInfo]:
    """Have a new process list the bots of a source, and end it."""
    try:
        bots = _give_order(channel, source, b"", ()).bots
    finally:
        channel.close()
    if not bots:
        raise BotProcessFailed(_RUBBISH)
    return [replace(bot, description=bot.description[:1000]) for bot in bots]


def compile_main_file(snapshot: Snapshot, source: Source, folder: str) -> bytes:
    """Spares each batch's process the work. Where this gives nothing, the process compiles."""
    files = snapshot.manifest(source.digest)
    is_package = source.location not in files
    file = snapshot.path(files.get(source.location + "/__init__.py" * is_package, "missing"))
    path = from_file_name(main_file(f"{folder}{os.sep}{source.location}", is_package))
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if file.stat().st_size <= _MAX_COMPILED_BYTES:
            code = compile(file.read_bytes(), path, "exec", dont_inherit=True, optimize=0)
            return marshal.dumps(code)
    return b""


def _give_order(channel: Channel, source: Source, bytecode: bytes, play: object) -> _Loaded:
    # As bytes, since the process reads file names as UTF-8 whatever our locale is.
    names = os.fsencode(source.location), os.fsencode(channel.folder)
    order = pickle.dumps((*names, bytecode, play))
    _, notes = _exchange(channel, order, channel.limits.load_seconds)
    loaded = _read(notes, _Loaded) if notes else _Loaded()
    if loaded.failed:
        raise BotProcessFailed(_checked(loaded.failed, channel))
    return loaded


def _exchange(channel: Channel, request: bytes | memoryview, seconds: float) -> tuple[bytes, bytes]:
    """The moves and the notes of the reply."""
    length = len(request)
    if is_mapped(length, len(channel.mapped)):
        channel.mapped[REQUEST_AT : REQUEST_AT + length], request = request, b""
    return channel.exchange(LENGTH.pack(length) + request, _take_frame, seconds)


def _read(notes: bytes, kind: type[Notes]) -> Notes:
    try:
        return msgspec.convert(json.loads(notes), kind)
    except (ValueError, msgspec.ValidationError, RecursionError):
        raise BotProcessFailed(_RUBBISH) from None


def _checked(fault: Fault, channel: Channel) -> Fault:
    """A fault as a bot's process reported it, cut to size. Only we can find the other kinds."""
    if fault.kind not in (faults.EXCEPTION, faults.ILLEGAL_MOVE, faults.MEMORY, faults.KILLED):
        raise BotProcessFailed(_RUBBISH)
    # A bot's own `MemoryError` does not say that a limit caused it.
    cause = out_of_memory(channel.limits) if fault.kind == faults.MEMORY else fault
    place = fault.file[:200], abs(fault.line) % 10**7
    message, traceback = cause.message[: faults.MAX_MESSAGE], fault.traceback
    return Fault(fault.kind, message, fault.error[:200], *place, traceback[: faults.MAX_TRACEBACK])


def _take_frame(received: bytes) -> tuple[tuple[bytes, bytes] | None, bytes]:
    if received[: len(MAGIC)] != MAGIC and not MAGIC.startswith(received):
        raise BotProcessFailed(_RUBBISH)
    if len(received) < REPLY.size:
        return None, received
    _, codes, notes = REPLY.unpack_from(received)
    middle = REPLY.size + codes
    end = middle + notes
    if len(received) < end:
        return None, received
    return (received[REPLY.size : middle], received[middle:end]), received[end:]
