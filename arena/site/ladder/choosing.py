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


class _Room(NamedTuple):
    """The room that one kind of job has."""

    at_once: int
    overdue_seconds: float
    """A job that has taken longer than this no longer keeps the next one waiting."""


_ROOM: dict[Kind, _Room] = {
    "check": _Room(at_once=2, overdue_seconds=3),
    "listing": _Room(at_once=2, overdue_seconds=2),
    "trial": _Room(at_once=3, overdue_seconds=4),
    "measure": _Room(at_once=1, overdue_seconds=10),
    "turn": _Room(at_once=1, overdue_seconds=10),
    "slow turn": _Room(at_once=1, overdue_seconds=1e9),
}
MAX_OF_A_KIND = 8
MAX_TRIAL_SECONDS = 90


@dataclass(frozen=True)
class Work:
    """What a job does."""

    kind: Kind
    subject: Hashable
    """The job is about an upload, a trial, a source or a version."""
    tables: tuple[Table, ...] = ()
    """Only a turn has tables. It plays one match at each."""


class Stop(NamedTuple):
    """An order to stop the job that does this work."""

    work: Work


@dataclass(frozen=True)
class Pool:
    """The versions that are on the ladder, and what they have played."""

    versions: Sequence[str]
    players: int
    played: Mapping[Table, float] = field(default_factory=dict)
    """This maps each match that has been played to the seconds that it took."""
    first_versions: Collection[str] = ()
    """The ladder began with these versions."""
    last_turns: Mapping[str, float] = field(default_factory=dict)
    """This says when each bot last had a turn, in this version or an earlier one."""


@dataclass(frozen=True)
class State:
    """All that the choice of the next step depends on."""

    running: Mapping[Work, float] = field(default_factory=dict)
    """This maps the work of each running job to the seconds that it has taken so far."""
    uploads: Sequence[StoredUpload] = ()
    """These uploads wait for their check. The oldest comes first."""
    trials: Sequence[Trial] = ()
    unmeasured: Sequence[StoredUpload] = ()
    """These accepted versions have no figures yet."""
    unlisted: Sequence[Source] = ()
    """The bots of these submissions are not known yet."""
    pool: Pool | None = None
    """It is None while the field is not known."""

    def has_room(self, kind: Kind) -> bool:
        """Whether another job of this kind may start now."""
        room = _ROOM[kind]
        durations = [seconds for work, seconds in self.running.items() if work.kind == kind]
        not_overdue = sum(seconds <= room.overdue_seconds for seconds in durations)
        return not_overdue < room.at_once and len(durations) < MAX_OF_A_KIND

    @property
    def awaits_listing(self) -> bool:
        """Whether some submission's bots will soon be known. Without them, its owner drops out."""
        durations = {
            work.subject: seconds
            for work, seconds in self.running.items()
            if work.kind == "listing"
        }
        if len(durations) >= MAX_OF_A_KIND:
            return False
        overdue_seconds = _ROOM["listing"].overdue_seconds
        return any(durations.get(source, 0) <= overdue_seconds for source in self.unlisted)


def next_step(state: State) -> Work | Stop | None:
    """Return the work to start or to stop now, if there is any.

    Each kind has room of its own, so no trial delays a check. Nobody is waiting for the figures and
    the turns, so they do not start while trials are queued.
    """
    urgent = (
        _next_stop(state)
        or _next_work(state, "check", state.uploads)
        or _next_work(state, "listing", state.unlisted)
        or _next_work(state, "trial", state.trials)
    )
    if urgent:
        return urgent
    if _has_queued_trials(state):
        return None
    return _next_work(state, "measure", state.unmeasured) or _next_turn(state)


def _has_queued_trials(state: State) -> bool:
    """Whether a trial waits to start, and fewer than `MAX_OF_A_KIND` are running."""
    running_trials = sum(work.kind == "trial" for work in state.running)
    if running_trials >= MAX_OF_A_KIND:
        return False
    return any(Work("trial", trial) not in state.running for trial in state.trials)


def _next_stop(state: State) -> Stop | None:
    for work, seconds in state.running.items():
        if _must_stop(state, work, seconds):
            return Stop(work)
    return None


def _must_stop(state: State, work: Work, seconds: float) -> bool:
    """Whether a running job has been replaced, has taken too long, or has lost its version."""
    if work.kind == "check":
        return _is_replaced(work.subject, state.uploads)
    if work.kind == "trial":
        return _is_replaced(work.subject, state.trials) or seconds > MAX_TRIAL_SECONDS
    if work.tables and state.pool:
        return work.subject not in state.pool.versions
    return False


def _is_replaced(subject: Any, waiting: Sequence[StoredUpload | Trial]) -> bool:
    """Whether the person who sent this upload or trial has sent another, which waits."""
    return any(other.person == subject.person and other != subject for other in waiting)


def _next_work(state: State, kind: Kind, subjects: Sequence[Hashable]) -> Work | None:
    """Return the work for the first subject that has no job yet, if its kind has room."""
    if not subjects or not state.has_room(kind):
        return None
    for subject in subjects:
        work = Work(kind, subject)
        if work not in state.running:
            return work
    return None


def _next_turn(state: State) -> Work | None:
    """Return the turn to start now, if there is one.

    New versions go before those that the ladder began with. Within each group, the bot that has
    waited longest goes first.
    """
    pool = state.pool
    if pool is None or not state.has_room("turn"):
        return None
    versions = set(pool.versions)
    running_turns = [work for work in state.running if work.tables]
    under_way: list[Table] = []
    for work in running_turns:
        under_way += [table for table in work.tables if versions.issuperset(table)]
    queue = sorted(
        versions - {work.subject for work in running_turns},
        key=lambda bot: (bot in pool.first_versions, pool.last_turns.get(bot, 0), bot),
    )
    matchmaker = Matchmaker(pool.versions, pool.players, pool.played, under_way)
    turn = matchmaker.next_turn(
        queue, is_idle=not running_turns, allow_slow=state.has_room("slow turn")
    )
    if turn is None:
        return None
    kind: Kind = "slow turn" if turn.is_slow else "turn"
    return Work(kind, turn.bot, tuple(turn.tables))
