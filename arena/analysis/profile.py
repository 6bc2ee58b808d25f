"""What a run learns about one bot, besides its results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.analysis import habits
from arena.game import moves
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.story import view_of
from arena.game.tables import Array
from arena.solver.judging import NOTICEABLE
from arena.solver.solution import Solution
from arena.store.models import StoredMatch

MAX_LOG_CHARACTERS = 262_144
KEPT_MISTAKES = 3


@dataclass(frozen=True)
class Replay:
    """Some replayed games, and the id of each."""

    trace: Trace
    name: Callable[[int], str]

    def describe(self, at: int, rules: Rules, verdicts: Array | None = None) -> dict[str, Any]:
        """The move at one throw, as plain data."""
        event = self.trace.events[at]
        view = view_of(event, rules)
        told = {
            "game": self.name(int(event["game"])),
            "position": repr(view),
            "dice": view.dice,
            "turn_points": view.turn_points,
            "score": view.score,
            "opponent_score": view.opponent_scores[0],
            "played": moves.describe(view, int(event["move"])),
        }
        if verdicts is not None:
            told["better"] = moves.describe(view, int(verdicts["best_move"][at]))
            told["cost"] = round(float(verdicts["cost"][at]), 6)
        return told


class Profile:
    def __init__(self, description: str, rules: Rules) -> None:
        self.description, self._rules = description, rules
        self.counts = np.zeros(len(habits.COUNTS), dtype=np.int64)
        self.seconds, self.log = 0.0, ""
        self._chart = np.zeros(habits.CHART, dtype=np.int64)
        self._examples: dict[str, dict[str, Any]] = {}
        self._mistakes: list[dict[str, Any]] = []

    def add_notes(self, seconds: float, log: str, match: StoredMatch) -> None:
        self.seconds += seconds
        if log and len(self.log) < MAX_LOG_CHARACTERS:
            self.log += f"--- match {match.number}: {' v '.join(match.bots)}\n{log.rstrip()}\n"
            if len(self.log) >= MAX_LOG_CHARACTERS:
                self.log += "[the log is full; later output was dropped]\n"

    def add_habits(self, counts: Array, chart: Array, examples: Array, replay: Replay) -> None:
        self.counts += counts
        self._chart += chart
        for kind in (habits.VOID, habits.SURE_LOSS):
            if examples[kind] >= 0 and habits.COUNTS[kind] not in self._examples:
                self._examples[habits.COUNTS[kind]] = replay.describe(examples[kind], self._rules)

    def add_verdicts(
        self, solution: Solution, seat: int, verdicts: Array, worst: Array, replay: Replay
    ) -> None:
        """`worst` is the cost of the seat's costliest move in each game."""
        full = len(self._mistakes) == KEPT_MISTAKES
        bar = NOTICEABLE + (self._mistakes[-1]["cost"] if full else 0)
        if worst.max() <= bar:
            return
        events = replay.trace.events
        for game in np.argsort(-worst, kind="stable")[:KEPT_MISTAKES]:
            if worst[game] > bar:
                here = (events["game"] == game) & (events["seat"] == seat)
                at = int((here & (verdicts["cost"] == worst[game])).argmax())
                self._mistakes.append(replay.describe(at, self._rules, verdicts))
        self._mistakes = sorted(self._mistakes, key=lambda each: -each["cost"])[:KEPT_MISTAKES]

    def to_dict(self) -> dict[str, Any]:
        choices = self._chart.sum(axis=2)
        banking = np.where(choices, np.rint(100 * self._chart[..., 1] / np.maximum(choices, 1)), -1)
        return dict(zip(habits.COUNTS, self.counts.tolist())) | {
            "description": self.description,
            "seconds": self.seconds,
            "banking": banking[: self._rules.dice].astype(int).tolist(),
            "examples": self._examples,
            "mistakes": self._mistakes,
        }
