"""How the game went for a person: the chances, the luck and the worst move."""

from typing import NamedTuple

from arena.game import moves
from arena.game.records import Trace
from arena.game.score_pad import Between, ScorePad
from arena.game.scoring import spell
from arena.game.story import Throw, describe, seats_in, throws_of
from arena.language import _, number, percent
from arena.report.replay import WORTH_TELLING
from arena.solver.judging import is_estimated, judge
from arena.solver.solution import Solution

_ORDINARY_LUCK = 0.05


class Mistake(NamedTuple):
    cost: float
    throw: Throw
    better: int


def game_verdict(name: str, seat: int, trace: Trace, solution: Solution) -> list[str]:
    verdicts, luck = judge(solution, trace)[:2]
    mistakes = [
        Mistake(float(verdict["cost"]), throw, int(verdict["best_move"]))
        for throw, verdict in zip(throws_of(trace, solution.rules), verdicts)
        if throw.seat == seat and throw.decided
    ]
    return _verdict(name, luck[0, seat], mistakes, is_estimated(solution, luck.shape[1]))


def pad_verdicts(pad: ScorePad, solution: Solution) -> list[list[str]]:
    """For those who have turns with dice, and from those turns alone."""
    found = []
    for seat, name in enumerate(pad.names):
        own = [turn for turn in pad.turns if turn.seat == seat]
        turns = [turn for turn in own if turn.throws]
        mistakes = [_mistake(solution, e) for turn in turns for e in turn.throws if e.decided]
        gained = sum(
            chances_at(pad, turn.after, solution)[seat]
            - chances_at(pad, turn.before, solution)[seat]
            for turn in turns
        )
        luck = gained + sum(each.cost for each in mistakes)
        if turns:
            lines = _verdict(name, luck, mistakes, is_estimated(solution, len(pad.names)))
            counted = _("Turns with dice entered: {some} of {all}.", some=len(turns), all=len(own))
            found.append([*lines, counted])
    return found


def chances_at(pad: ScorePad, moment: Between, solution: Solution) -> list[float]:
    """By seat."""
    seats = range(len(pad.names))
    if moment.seat not in seats:
        winners = [s for s in seats if moment.scores[s] == max(moment.scores)]
        winners = seats_in(pad.state["winners"]) if moment == pad.between else winners
        return [(seat in winners) / len(winners) for seat in seats]
    order = [(moment.seat + step) % len(seats) for step in seats]
    busts = [moment.busts[seat] for seat in order] if pad.rules.bust_penalty else []
    chances = solution.win_probabilities([moment.scores[seat] for seat in order], busts)
    return [chances[order.index(seat)] for seat in seats]


def _mistake(solution: Solution, throw: Throw) -> Mistake:
    values = {moves.encode(throw.view, m): v for m, v in solution.move_values(throw.view).items()}
    best = next(iter(values))
    return Mistake(max(values[best] - values[throw.move], 0.0), throw, best)


def _verdict(name: str, luck: float, mistakes: list[Mistake], estimated: bool) -> list[str]:
    opening = (
        _("{name}: a lucky game.", name=name)
        if luck > 0
        else _("{name}: an unlucky game.", name=name)
    )
    if abs(luck) < _ORDINARY_LUCK:
        opening = _("{name}: neither lucky nor unlucky.", name=name)
    size, cost = round(100 * abs(float(luck))), number(100 * sum(e.cost for e in mistakes), ".1f")
    lines = [
        opening,
        _(
            "The dice added {n} percentage points to the chance to win, and mistakes took {cost}.",
            n=size,
            cost=cost,
        )
        if luck > 0
        else _(
            "The dice took {n} percentage points from the chance to win, and mistakes {cost}.",
            n=size,
            cost=cost,
        ),
    ]
    lines[-1] += " " + _("These are estimates.") if estimated else ""
    worst = max(mistakes, key=lambda each: each.cost, default=None)
    if worst is None or worst.cost < WORTH_TELLING:
        return [*lines, _("Worst move: none worth mentioning. Well played.")]
    view, move = worst.throw.view, worst.throw.words()
    return [
        *lines,
        _(
            "Worst move: round {round}, {dice}: {move}.",
            round=view.round,
            dice=spell(view.dice),
            move=move,
        ),
        _(
            "Better: {move} (+{gain} to win).",
            move=describe(view, worst.better),
            gain=percent(worst.cost),
        ),
    ]
