"""These records say how an edition relates to other runs. `course/editions.py` fills them in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LastEdition:
    """This says what the edition before a run was like. It knows the bots by that run's keys."""

    name: str
    ranks: dict[str, int]
    """These are the ranks that the bots had in it. They are empty if they cannot be compared."""
    played: set[str]
    new_code: set[str]
    """These bots have other code of their own than when they last played, in it or earlier."""


@dataclass(frozen=True)
class Correction:
    """This says that a run has taken the place of its edition's earlier runs."""

    day: str
    earlier_runs: list[int]
    matches: dict[tuple[int, int], int]
    """This leads from an earlier run and a match in it, to the same match in the present run.

    A match that the correction has removed or replaced is not listed.
    """
