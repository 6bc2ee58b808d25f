"""A Python bot in a process of its own: the referee's end of `inside.child`."""

import json
import pickle
from typing import Any

from arena.game import moves
from arena.game.tables import Array
from arena.hosting.channel import Channel
from arena.hosting.entrant import Source
from arena.hosting.faults import PROTOCOL, Breakdown, Fault
from arena.hosting.inside.answering import Forfeits, Seating
from arena.hosting.inside.child import LENGTH, MAGIC, REPLY
from arena.hosting.launchers import Host
from arena.hosting.seats.base import RemoteSeat


class PythonSeat(RemoteSeat):
    def _greet(self, channel: Channel) -> None:
        give_order(self._host, channel, self._seating.entrant.source, self._seating)

    def _ask(self, channel: Channel, positions: Array, seconds: float) -> tuple[bytes, Forfeits]:
        codes, notes = channel.exchange(_frame(positions.tobytes()), _take_frame, seconds)
        try:
            if len(codes) != positions.shape[1]:
                raise ValueError
            return codes, _forfeits(notes, positions) if notes else []
        except (ValueError, TypeError):
            raise Breakdown(_RUBBISH) from None


_RUBBISH = Fault(PROTOCOL, "broke the protocol: it wrote rubbish to the referee's channel")


def give_order(host: Host, channel: Channel, source: Source, seating: Seating | None) -> Any:
    """Have a new process load a bot or, with no seating, list the bots of a source."""
    order = _frame(pickle.dumps((source, channel.folder, seating)))
    _, notes = channel.exchange(order, _take_frame, host.limits.load_seconds)
    if isinstance(notes, dict) and "failed" in notes:
        try:
            fault = Fault.from_bot(notes["failed"])
        except ValueError:
            fault = _RUBBISH
        raise Breakdown(host.explain(fault))
    return notes


def _forfeits(notes: Any, positions: Array) -> Forfeits:
    asked = set(positions[moves.GAME].tolist())
    forfeits = [(Fault.from_bot(note), [int(game) for game in games]) for note, games in notes]
    if not all(games and asked.issuperset(games) for _, games in forfeits):
        raise ValueError
    return forfeits


def _frame(payload: bytes) -> bytes:
    return LENGTH.pack(len(payload)) + payload


def _take_frame(received: bytearray) -> tuple[bytes, Any] | None:
    if not MAGIC.startswith(received[: len(MAGIC)]):
        raise Breakdown(_RUBBISH)
    if len(received) < REPLY.size:
        return None
    _, codes, notes = REPLY.unpack_from(received)
    middle = REPLY.size + codes
    if len(received) < middle + notes:
        return None
    frame = bytes(received[: middle + notes])
    del received[: middle + notes]
    return frame[REPLY.size : middle], json.loads(frame[middle:]) if notes else None
