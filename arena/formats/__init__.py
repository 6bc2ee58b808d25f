"""The built-in formats."""

from arena.formats.base import Format
from arena.formats.knockout import Knockout
from arena.formats.round_robin import Gauntlet, RoundRobin
from arena.formats.swiss import Swiss

__all__ = ["FORMATS", "Format", "Gauntlet", "Knockout", "RoundRobin", "Swiss"]

FORMATS: dict[str, type[Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "knockout": Knockout,
}
