"""A closer look at one bot's mistakes: of what kind they are, and which keep coming back."""

from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from arena.analysis.moments import Moment, Replay
from arena.game import moves
from arena.game.rules import Rules
from arena.game.tables import Array, packed_rules
from arena.solver.judging import ENDGAME, KINDS, NOTICEABLE, costs_by_kind
from arena.store.models import Example


@dataclass
class Habit:
    """Mistakes that agree in the dice left and in banking, both as played and as was best."""

    first: Moment
    kind: str
    times: int = 0
    total: float = 0.0


@dataclass
class Mistakes:
    costs: Array = field(default_factory=lambda: np.zeros(len(KINDS)))
    """In all, for each of `KINDS`."""
    habits: dict[tuple[int, ...], Habit] = field(default_factory=dict)

    def add(self, rules: Rules, bot: int, verdicts: Array, replay: Replay) -> None:
        events, dice_left = replay.trace.events, packed_rules(rules)[0]["keep_dice_left"]
        is_own = events["seat"] == replay.seats[events["game"], bot]
        places = np.flatnonzero(is_own & (verdicts["cost"] > NOTICEABLE))
        costs = costs_by_kind(rules, events[places], verdicts[places])
        self.costs += costs.sum(axis=0)
        chosen = events["move"][places] != moves.FORFEIT
        places, costs = places[chosen], costs[chosen]
        own = events[places]
        columns = [costs[:, ENDGAME] > 0, own["rival"] >= rules.target]
        for move in (own["move"], verdicts["best_move"][places]):
            columns += [dice_left[move // 2, own["throw"]], move % 2]
        keys = map(tuple, np.stack(columns, axis=1).tolist())
        for at, key, split in zip(places.tolist(), keys, costs):
            if key not in self.habits:
                self.habits[key] = Habit(replay.moment(at, verdicts), KINDS[split.argmax()])
            self.habits[key].times += 1
            self.habits[key].total += float(verdicts["cost"][at])

    def merge(self, later: "Mistakes") -> None:
        self.costs += later.costs
        for key, habit in later.habits.items():
            known = self.habits.setdefault(key, Habit(habit.first, habit.kind))
            known.times += habit.times
            known.total += habit.total

    def by_kind(self, games: int, given_away: float, has_faults: bool) -> dict[str, float]:
        """The cost in a game of each of `KINDS`."""
        kinds = dict(zip(KINDS, (self.costs / games).tolist()))
        del kinds["forfeits"]
        if has_faults:  # Also of games that the bot never came to, which hold no move.
            kinds["forfeits"] = max(given_away - sum(kinds.values()), 0)
        return {kind: round(float(cost), 6) for kind, cost in kinds.items()}

    def costliest(self, rules: Rules, top: int, run: int | None) -> list["CostlyHabit"]:
        """`run` goes before their game ids, unless those have one already."""
        found = []
        for habit in sorted(self.habits.values(), key=lambda each: -each.total)[:top]:
            game = f"{run}.{habit.first.game}" if run else habit.first.game
            first = asdict(replace(habit.first, game=game).example(rules))
            found.append(
                CostlyHabit(**first, kind=habit.kind, times=habit.times, total=habit.total)
            )
        return found


class CostlyHabit(Example, kw_only=True):
    """A `Habit` in words. `total` is what it cost in all the games."""

    kind: str
    times: int
    total: float


class Review(Struct):
    """What `arena review` prints."""

    bot: str
    against: str
    games: int
    win_rate: float
    adjusted_win_rate: float
    given_away: float
    kinds: dict[str, float]
    """The cost in a game of each kind of mistake."""
    positions: list[CostlyHabit]
    players: int
    estimated: bool
