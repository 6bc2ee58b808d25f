"""A closer look at one bot's mistakes: of what kind they are, and which keep coming back."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from arena.analysis.moments import Moment, Replay
from arena.game import moves
from arena.game.packed import Array, packed_rules
from arena.game.rules import Rules, is_last_turn
from arena.solver.judging import DECLINED, ENDGAME, KINDS, NOTICEABLE, TOOK_OVER, costs_by_kind
from arena.store.models import Example
from arena.text import count


class ThrowPattern(NamedTuple):
    """What the mistakes of one habit have in common: the move as played, and the best one."""

    in_endgame: bool
    in_last_turn: bool
    dice_left: int
    banked: bool
    best_dice_left: int
    best_banks: bool

    def __str__(self) -> str:
        """Describe the habit, as in "threw 2 dice; better to bank with 2 dice left"."""
        left = count(self.dice_left, "die")
        best_left = count(self.best_dice_left, "die")
        played = f"stopped with {left} left" if self.banked else f"threw {left}"
        best = f"to bank with {best_left} left" if self.best_banks else f"to throw {best_left}"
        if (self.dice_left, self.banked) == (self.best_dice_left, self.best_banks):
            best = "to keep others"
        if self.in_last_turn:
            played += " in its last turn"
        return f"{played}; better {best}"


class OfferPattern(NamedTuple):
    """What the wrong answers of one habit have in common: the offer's dice, and the answer."""

    in_last_turn: bool
    dice_left: int
    took_over: bool

    def __str__(self) -> str:
        """Describe the habit, as in "declined an offer of 3 dice; better to take over"."""
        answered = "took over" if self.took_over else "declined"
        played = f"{answered} an offer of {count(self.dice_left, 'die')}"
        if self.in_last_turn:
            played += " in its last turn"
        return f"{played}; better to {'decline' if self.took_over else 'take over'}"


Pattern = ThrowPattern | OfferPattern


def _offer_patterns(rules: Rules, events: Array) -> Iterator[Pattern]:
    """Return the pattern of each wrong answer to an offer."""
    in_last_turn = is_last_turn(rules, events["rival"])
    took_over = events["move"] == moves.TAKE_OVER
    return map(OfferPattern, in_last_turn.tolist(), events["dice"].tolist(), took_over.tolist())


def _throw_patterns(
    rules: Rules, events: Array, best_moves: Array, costs: Array
) -> Iterator[Pattern]:
    """Return the pattern of each mistake at a throw. `costs` is `[mistake, kind]`."""
    dice_left = packed_rules(rules)[0]["keep_dice_left"]
    columns = [  # They are in the order of the fields of `ThrowPattern`.
        costs[:, ENDGAME] > 0,
        is_last_turn(rules, events["rival"]),
        dice_left[events["move"] // 2, events["throw"]],
        events["move"] % 2 == 1,
        dice_left[best_moves // 2, events["throw"]],
        best_moves % 2 == 1,
    ]
    return map(ThrowPattern._make, zip(*(column.tolist() for column in columns)))


@dataclass
class Habit:
    """The mistakes of one `Pattern`."""

    first: Moment
    kind: str
    times: int = 0
    total: float = 0.0


@dataclass
class Mistakes:
    """One bot's mistakes, added up by kind and by habit."""

    costs: Array = field(default_factory=lambda: np.zeros(len(KINDS)))
    """This holds the total cost of each of `KINDS`."""
    habits: dict[Pattern, Habit] = field(default_factory=dict)

    def add(self, rules: Rules, bot: int, verdicts: Array, replay: Replay) -> None:
        """Add the noticeable mistakes that the match's bot number `bot` made in a replay."""
        events = replay.trace.events
        is_by_bot = events["seat"] == replay.seats[events["game"], bot]
        places = np.flatnonzero(is_by_bot & (verdicts["cost"] > NOTICEABLE))
        costs = costs_by_kind(rules, events[places], verdicts[places])
        self.costs += costs.sum(axis=0)
        # A forfeit has a cost, but is no habit.
        is_keep = events["move"][places] < moves.MOVES
        is_answer = np.isin(events["move"][places], (moves.DECLINE, moves.TAKE_OVER))
        throws = places[is_keep]
        best_moves = verdicts["best_move"][throws]
        patterns = chain(
            _throw_patterns(rules, events[throws], best_moves, costs[is_keep]),
            _offer_patterns(rules, events[places[is_answer]]),
        )
        places = np.concatenate([throws, places[is_answer]])
        costs = np.concatenate([costs[is_keep], costs[is_answer]])
        for at, pattern, kind_costs in zip(places.tolist(), patterns, costs):
            if pattern not in self.habits:
                kind = KINDS[kind_costs.argmax()]
                self.habits[pattern] = Habit(replay.moment(at, verdicts), kind)
            self.habits[pattern].times += 1
            self.habits[pattern].total += float(verdicts["cost"][at])

    def merge(self, later: "Mistakes") -> None:
        """Add the mistakes of later games. A habit that is known already keeps its example."""
        self.costs += later.costs
        for pattern, habit in later.habits.items():
            known = self.habits.setdefault(pattern, Habit(habit.first, habit.kind))
            known.times += habit.times
            known.total += habit.total

    def by_kind(
        self, rules: Rules, games: int, given_away: float, has_faults: bool
    ) -> dict[str, float]:
        """Return what each of `KINDS` costs in a mean game.

        `given_away` is the whole cost in a mean game. Forfeits are listed only with `has_faults`,
        and wrong answers to offers only if the rules have offers.
        """
        kinds = dict(zip(KINDS, (self.costs / games).tolist()))
        del kinds["forfeits"]
        if not rules.take_over:
            del kinds[KINDS[DECLINED]], kinds[KINDS[TOOK_OVER]]
        if has_faults:
            # Forfeits get the rest, as a game that the bot never came to has no move to judge.
            kinds["forfeits"] = max(given_away - sum(kinds.values()), 0)
        return {kind: round(float(cost), 6) for kind, cost in kinds.items()}

    def one_habit_a_kind(self) -> "Mistakes":
        """Return a copy in which all the habits of each kind are added up into one.

        That one has the pattern and the example of the costliest among them.
        """
        patterns: dict[str, Pattern] = {}
        joined: dict[Pattern, Habit] = {}
        for pattern, habit in self._costliest_first():
            costliest = patterns.setdefault(habit.kind, pattern)
            whole = joined.setdefault(costliest, Habit(habit.first, habit.kind))
            whole.times += habit.times
            whole.total += habit.total
        return Mistakes(self.costs, joined)

    def costliest(self, rules: Rules, top: int, run: int | None) -> list["CostlyHabit"]:
        """Return the `top` costliest habits, in words.

        `run` is put before their game ids. Give None if the ids have a run already.
        """
        described = []
        for pattern, habit in self._costliest_first()[:top]:
            game = f"{run}.{habit.first.game}" if run else habit.first.game
            example = replace(habit.first, game=game).example(rules)
            described.append(
                CostlyHabit(
                    **asdict(example),
                    kind=habit.kind,
                    description=str(pattern),
                    times=habit.times,
                    total=habit.total,
                )
            )
        return described

    def _costliest_first(self) -> list[tuple[Pattern, Habit]]:
        return sorted(self.habits.items(), key=lambda item: -item[1].total)


class CostlyHabit(Example, kw_only=True):
    """A `Habit` in words. `total` is what it cost in all the games."""

    kind: str
    description: str
    times: int
    total: float


class Review(Struct):
    """The outcome of `review`. `str()` gives it as `arena review` prints it.

    Attributes:
        bot: Its name.
        against: Its opponents, in words.
        games: How many were played.
        win_rate: The share of them that it won.
        adjusted_win_rate: The same with the luck taken out.
        given_away: The chance to win that its mistakes and forfeits cost it, in a game.
        kinds: That cost, split by the kind of mistake.
        positions: Its costliest habits. Each has a `kind`, a `description`, how many `times` it
            was seen and their `total` cost. Of the first time it has the `game`, the `position`,
            the move that was `played`, the `better` one, and the `cost`.
        players: How many sat at the table.
        estimated: Whether the costs rest on estimated chances.
        wasted: As in `Standing`.
        faults: How many games it forfeited.
        warnings: The lines of a warning to a bot that never takes over, under `take_over`.
    """

    bot: str
    against: str
    games: int
    win_rate: float
    adjusted_win_rate: float
    given_away: float
    kinds: dict[str, float]
    positions: list[CostlyHabit]
    players: int
    estimated: bool
    wasted: float | None
    faults: int
    warnings: tuple[str, ...] = ()
