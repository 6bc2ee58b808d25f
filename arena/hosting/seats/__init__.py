"""Seating a bot. Wherever its code runs, the referee talks to a `Seat`."""

from arena.hosting.inside.answering import Seating
from arena.hosting.launchers import Host, Sitting
from arena.hosting.seats.base import Seat
from arena.hosting.seats.local import LocalSeat
from arena.hosting.seats.program import ProgramSeat
from arena.hosting.seats.python import PythonSeat

__all__ = ["LocalSeat", "ProgramSeat", "Seat", "take_seat"]


def take_seat(host: Host, seating: Seating, sitting: Sitting = Sitting()) -> Seat:
    if seating.entrant.source.kind == "program":
        return ProgramSeat(host, seating, sitting)
    return (LocalSeat if host.isolation == "none" else PythonSeat)(host, seating, sitting)
