"""Seating a bot. Wherever its code runs, the referee talks to a `Seat`."""

from collections.abc import Hashable

from arena.hosting.host import Host
from arena.hosting.inside.answering import Seating
from arena.hosting.seats.base import Seat
from arena.hosting.seats.local import LocalSeat
from arena.hosting.seats.program import ProgramSeat
from arena.hosting.seats.python import PythonSeat

__all__ = ["Seat", "SparringSeat", "take_seat", "take_sparring_seat"]

SparringSeat = LocalSeat | ProgramSeat
"""These can `forget` games, and so play on without end."""


def take_seat(host: Host, seating: Seating, sitting: Hashable = None) -> Seat:
    if seating.entrant.source.kind == "program":
        return ProgramSeat(host, seating, sitting)
    return (LocalSeat if host.isolation == "none" else PythonSeat)(host, seating, sitting)


def take_sparring_seat(host: Host, seating: Seating) -> SparringSeat:
    is_program = seating.entrant.source.kind == "program"
    return (ProgramSeat if is_program else LocalSeat)(host, seating)
