"""What the ladder does next. It follows from a `State` alone, and starts nothing itself.

A bot with no rating goes first, and then the one that has waited longest. It plays up to four
matches as one run. After about ten seconds the next job starts beside a slow one, up to eight of a
kind, and a bot whose matches are all slow plays only in its own runs.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from arena.game.entrant import Source
from arena.site.ladder.matchmaker import Matchmaker
from arena.store.drafts import Trial
from arena.store.uploads import StoredUpload
from arena.tournament.formats.base import Table

Kind = Literal["check", "listing", "trial", "measure", "turn", "slow turn"]

_ROOM: dict[Kind, tuple[int, float]] = {
    "check": (2, 3),
    "listing": (2, 2),
    "trial": (3, 4),
    "measure": (1, 10),
    "turn": (1, 10),
    "slow turn": (1, 1e9),
}
"""How many run at once, and after how many seconds one no longer keeps the next waiting."""
MAX_OF_A_KIND = 8
MAX_TRIAL_SECONDS = 90


@dataclass(frozen=True)
class Work:
    """What a job does."""

    kind: Kind
    subject: Hashable
    """An upload, a trial, a source or a version."""
    tables: tuple[Table, ...] = ()


class Stop(NamedTuple):
    work: Work


@dataclass(frozen=True)
class Pool:
    """The versions that are on the ladder, and what they have played."""

    versions: Sequence[str]
    players: int
    played: Mapping[Table, float] = field(default_factory=dict)
    """The seconds that each match took."""
    first: Collection[str] = ()
    """Those that the ladder began with."""
    last_turns: Mapping[str, float] = field(default_factory=dict)
    """When each last had a turn, in this version or an earlier one."""


@dataclass(frozen=True)
class State:
    running: Mapping[Work, float] = field(default_factory=dict)
    """With the seconds that each has taken so far."""
    uploads: Sequence[StoredUpload] = ()
    """Those that wait for their check, oldest first."""
    trials: Sequence[Trial] = ()
    unmeasured: Sequence[StoredUpload] = ()
    """Accepted versions that have no figures yet."""
    unlisted: Sequence[Source] = ()
    """The submissions whose bots are not known yet."""
    pool: Pool | None = None
    """None while the field is not known."""

    def has_room(self, kind: Kind) -> bool:
        seconds = [each for work, each in self.running.items() if work.kind == kind]
        at_once, overdue = _ROOM[kind]
        return sum(each <= overdue for each in seconds) < at_once and len(seconds) < MAX_OF_A_KIND

    @property
    def awaits_listing(self) -> bool:
        """Whether some submission's bots will soon be known. Without them, its owner drops out."""
        listings = {work.subject: s for work, s in self.running.items() if work.kind == "listing"}
        is_due = (listings.get(each, 0) <= _ROOM["listing"][1] for each in self.unlisted)
        return len(listings) < MAX_OF_A_KIND and any(is_due)


def next_step(state: State) -> Work | Stop | None:
    """The work to start or to stop now, if there is any.

    Each kind has room of its own, so no trial delays a check. What nobody is waiting for, the
    figures and the turns, waits while trials are queued.
    """
    urgent = (
        _to_stop(state)
        or _first(state, "check", state.uploads)
        or _first(state, "listing", state.unlisted)
        or _first(state, "trial", state.trials)
    )
    is_crowded = sum(work.kind == "trial" for work in state.running) < MAX_OF_A_KIND and any(
        Work("trial", each) not in state.running for each in state.trials
    )
    if urgent or is_crowded:
        return urgent
    return _first(state, "measure", state.unmeasured) or _next_turn(state)


def _to_stop(state: State) -> Stop | None:
    """A check or a trial ends when a later one replaces it, and a turn ends with its version."""
    for work, seconds in state.running.items():
        is_over = (
            bool(work.tables and state.pool and work.subject not in state.pool.versions)
            or (work.kind == "check" and _has_later(work.subject, state.uploads))
            or (
                work.kind == "trial"
                and (_has_later(work.subject, state.trials) or seconds > MAX_TRIAL_SECONDS)
            )
        )
        if is_over:
            return Stop(work)
    return None


def _has_later(one: Any, waiting: Sequence[StoredUpload | Trial]) -> bool:
    return any(each.person == one.person and each != one for each in waiting)


def _first(state: State, kind: Kind, subjects: Sequence[Hashable]) -> Work | None:
    wanted = (Work(kind, each) for each in subjects if state.has_room(kind))
    return next((work for work in wanted if work not in state.running), None)


def _next_turn(state: State) -> Work | None:
    """New versions go before those that the ladder began with, and then who has waited most."""
    pool = state.pool
    if pool is None or not state.has_room("turn"):
        return None
    turns, versions = [work for work in state.running if work.tables], set(pool.versions)
    under_way = [table for work in turns for table in work.tables if versions >= set(table)]
    queue = sorted(
        versions - {work.subject for work in turns},
        key=lambda bot: (bot in pool.first, pool.last_turns.get(bot, 0), bot),
    )
    matchmaker = Matchmaker(pool.versions, pool.players, pool.played, under_way)
    turn = matchmaker.next_turn(queue, is_idle=not turns, allow_slow=state.has_room("slow turn"))
    if turn is None:
        return None
    return Work("slow turn" if turn.is_slow else "turn", turn.bot, tuple(turn.tables))
