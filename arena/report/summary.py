"""What a run has to say besides its standings: faults, files left out, and thinking time."""

from collections.abc import Iterable, Mapping
from textwrap import indent
from typing import Any

from arena.report.figures import duration
from arena.report.tables import paragraph
from arena.text import count, printable, printable_lines

_MAX_THINKERS = 15


def place_of(fault: Mapping[str, Any]) -> str:
    return ", ".join(filter(None, [fault["file"], fault["line"] and f"line {fault['line']}"]))


def cause_of(fault: Mapping[str, Any]) -> str:
    place = f" in {place_of(fault)}" if fault["file"] else ""
    return f"({fault['kind']}{place}): {fault['message']}"


def fault_lines(
    faults: Iterable[Mapping[str, Any]], run: int | None, tracebacks: bool = False
) -> list[str]:
    lines = []
    for fault in faults:
        cost = f"{fault['bot']} forfeited {count(fault['count'], 'game')}"
        lines.append(printable(f"{cost} {cause_of(fault)}"))
        if fault["position"]:
            lines.append(f"    at {fault['position']}")
        if fault["position"] and run:  # Or the bot never came to the table, and nothing was thrown.
            lines.append(f"    see: arena replay {run}.{fault['game']}")
        if tracebacks and fault["traceback"]:
            lines.append(indent(printable_lines(fault["traceback"]), "    "))
    return lines


def not_loaded_lines(not_loaded: Iterable[Mapping[str, str]]) -> list[str]:
    return [printable(f"Left out: {each['file']}: {each['error']}") for each in not_loaded]


def thinking_line(seconds: Mapping[str, float]) -> str:
    slowest = sorted(seconds, key=lambda name: -seconds[name])
    times = [f"{name} {duration(seconds[name])}" for name in slowest[:_MAX_THINKERS]]
    rest = "; the report has the rest" if len(slowest) > _MAX_THINKERS else ""
    kept_together = (each.replace(" ", "\u00a0") for each in times)
    return paragraph(f"Thinking time: {', '.join(kept_together)}{rest}.").replace("\u00a0", " ")
