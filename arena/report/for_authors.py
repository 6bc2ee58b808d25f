"""This module puts faults into words for a bot's author on the live site.

A fault's own message may name a key of the tournament file, or a flag. That helps an organiser, but
someone who has only a private link knows neither. So the words are chosen here, by kind of fault.
"""

from dataclasses import replace
from typing import TypeVar

from arena.entrants.folder import NotLoaded
from arena.game.faults import (
    CRASH,
    ILLEGAL_MOVE,
    KILLED,
    MEMORY,
    NOT_IN_WASM,
    PROTOCOL,
    TIMEOUT,
    Fault,
)
from arena.game.limits import Limits

SomeFault = TypeVar("SomeFault", bound=Fault)

_LOOK_FOR_A_LOOP = "Look for a loop that never ends, or for slow code."
_BY_ERROR = {
    NOT_IN_WASM: "It needs a module that this site does not have. A bot can use most of Python's "
    "standard library, but no other library, and not the solver or the bots that use it.",
    "BdbQuit": "`breakpoint()` does not work on this site. Use `print()` to see what happens.",
}


def as_sentence(text: str) -> str:
    """End a text with a full stop, unless it has a closing mark, as Python's own words may."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def problem_in_play(fault: Fault, limits: Limits) -> str:
    """Say what went wrong in a bot's games."""
    kind = fault.original_kind
    if kind == TIMEOUT:
        return (
            f"It ran out of time. A bot has {limits.move_seconds:g} s for a move, "
            f"{limits.game_seconds:g} s a game on average, and {limits.load_seconds:g} s to load. "
            + _LOOK_FOR_A_LOOP
        )
    if kind == MEMORY:
        return f"It needed more than the {limits.memory_mb:,} MB of memory that a bot has."
    if kind == CRASH:
        return "It crashed, or ended itself. Look for calls that nest without end, or for an exit."
    if kind == KILLED:
        return "It was stopped from outside, which may not be its fault."
    if kind == ILLEGAL_MOVE:
        return as_sentence(f"It made an illegal move: {fault.message}")
    if kind == PROTOCOL:
        return as_sentence(f"It {fault.message}")
    return _BY_ERROR.get(fault.error, fault.message)


def problem_in_loading(fault: Fault, limits: Limits) -> str:
    """Say why a bot's file did not load."""
    if fault.kind == TIMEOUT:
        return (
            f"It did not load in the {limits.load_seconds:g} s that a bot has. {_LOOK_FOR_A_LOOP}"
        )
    if fault.error == "ModuleNotFoundError":
        advice = "Check its spelling, do without it, or ask the organiser for it."
        return f"{as_sentence(fault.message)} {advice}"
    return problem_in_play(fault, limits)


def why_not_loaded(failure: NotLoaded, limits: Limits) -> str:
    """Say why a submission gave no bot, and in which line if that is known."""
    if failure.kilobytes:
        return f"Its files are {failure.kilobytes:,} kB, and the limit is {limits.size_kb:,} kB."
    fault = failure.fault
    if fault is None:
        return failure.error
    problem = problem_in_loading(fault, limits)
    if failure.advice_to_its_author:
        problem = f"{as_sentence(problem)} {as_sentence(failure.advice_to_its_author)}"
    if not fault.line:
        return problem
    return f"{fault.file}, line {fault.line}: {problem}"


def reworded(fault: SomeFault, limits: Limits) -> SomeFault:
    """Return the same fault, with a message for its author."""
    return replace(fault, message=problem_in_play(fault, limits))
