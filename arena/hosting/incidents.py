"""The faults of a batch, as they are stored: the first of each kind, with a count."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from arena.hosting.faults import EXCEPTION, Fault


@dataclass(frozen=True)
class Incident:
    seat: int
    fault: Fault
    games: list[int]
    """Those that it cost, by their places in the batch."""
    position: str = ""


def summarise(incidents: Iterable[Incident], deals: range) -> list[dict[str, Any]]:
    kinds: dict[object, dict[str, Any]] = {}
    for each in incidents:
        first = {"seat": each.seat, "deal": deals[each.games[0]], "count": 0}
        entry = asdict(each.fault) | first | {"position": each.position}
        kinds.setdefault((each.seat, kind_of(entry)), entry)["count"] += len(each.games)
    return list(kinds.values())


def kind_of(fault: dict[str, Any]) -> tuple[object, ...]:
    """Faults that agree in this are reported once. An overrun stops at a line by chance."""
    place = (fault["file"], fault["line"]) if fault["kind"] == EXCEPTION else ()
    return (fault["kind"], fault["error"], *place)
