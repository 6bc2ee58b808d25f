"""This package holds the built-in formats, which decide who meets whom."""

from arena.tournament.formats.base import Format
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.round_robin import Gauntlet, RoundRobin
from arena.tournament.formats.swiss import Swiss

__all__ = ["FORMATS", "Format", "Gauntlet", "Knockout", "RoundRobin", "Swiss"]

FORMATS: dict[str, type[Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "knockout": Knockout,
}
