"""This module holds the part of a tournament's settings about people, seasons and grades."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from arena.config.course.people import People


@dataclass(frozen=True, kw_only=True)
class CourseSettings:
    """A plain tournament has the defaults. docs/tournament-file.md explains the keys."""

    roster: Path | None = None
    people: People = field(default_factory=People)
    has_hand_ins: bool = False
    """Whether the bots folder has a list of hand-ins."""
    disqualified: tuple[str, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict)
    best_editions: int | None = None
    stand_in: bool = False
    deadline: datetime | None = None
    final_of: tuple[Path, ...] = ()
    """These are the tournament files that it takes its field from."""
    formerly: Path | None = None
    """This is where the file lay before it was moved or renamed."""
    grading: dict[str, float] = field(default_factory=dict)
    """This has the points of each named bot, the lowest first."""

    @property
    def is_used(self) -> bool:
        return self != CourseSettings()
