"""A closer look at one bot's mistakes: of what kind they are, and which keep coming back."""

from typing import Any

import numpy as np

from arena.analysis.profile import Profile, Replay
from arena.game import moves
from arena.game.rules import Rules
from arena.game.tables import Array, sheet_of
from arena.solver.judging import ENDGAME, KINDS, NOTICEABLE, blame
from arena.solver.solution import Solution


class Coach(Profile):
    """Mistakes are one habit if they agree in the dice left and in banking, made and missed."""

    def __init__(self, description: str, rules: Rules) -> None:
        super().__init__(description, rules)
        self.costs = np.zeros(len(KINDS))
        self._patterns: dict[tuple[int, ...], dict[str, Any]] = {}

    def add_verdicts(
        self, solution: Solution, seat: int, verdicts: Array, worst: Array, replay: Replay
    ) -> None:
        super().add_verdicts(solution, seat, verdicts, worst, replay)
        events = replay.trace.events
        places = np.flatnonzero((events["seat"] == seat) & (verdicts["cost"] > NOTICEABLE))
        costs = blame(solution, events[places], verdicts[places])
        self.costs += costs.sum(axis=0)
        chosen = events["move"][places] != moves.FORFEIT
        places, costs = places[chosen], costs[chosen]
        own = events[places]
        columns = [costs[:, ENDGAME] > 0, own["rival"] >= self._rules.target]
        columns += self._turn(own, own["move"]) + self._turn(own, verdicts["best_move"][places])
        keys = np.stack(columns, axis=1).tolist()
        for at, key, split in zip(places.tolist(), keys, costs):
            if (pattern := self._patterns.get(tuple(key))) is None:
                example = replay.describe(at, self._rules, verdicts)
                pattern = example | {"kind": KINDS[split.argmax()], "times": 0, "total": 0.0}
                self._patterns[tuple(key)] = pattern
            pattern["times"] += 1
            pattern["total"] += float(verdicts["cost"][at])

    def costliest(self, how_many: int) -> list[dict[str, Any]]:
        return sorted(self._patterns.values(), key=lambda each: -each["total"])[:how_many]

    def _turn(self, events: Array, move: Array) -> list[Array]:
        return [sheet_of(self._rules)[0]["keep_dice_left"][events["throw"], move // 2], move % 2]
