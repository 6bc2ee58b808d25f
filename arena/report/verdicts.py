"""This module tells a person how a game went: the chances, the luck and the worst move."""

from typing import NamedTuple

from arena.game import moves
from arena.game.records import Trace
from arena.game.score_pad import Between, ScorePad
from arena.game.scoring import spell
from arena.game.story import Answer, Step, Throw, describe, seats_in, throws_of
from arena.language import _, number, percent
from arena.report.replay import WORTH_TELLING
from arena.solver.judging import is_estimated, judge
from arena.solver.solution import Solution

_ORDINARY_LUCK = 0.05


class Mistake(NamedTuple):
    """This is a move, with its cost and the code of the best move. The best move costs 0."""

    cost: float
    throw: Step
    better: int


def game_verdict(name: str, seat: int, trace: Trace, solution: Solution) -> list[str]:
    """Tell the person in a seat how lucky their game was, and what their mistakes cost."""
    judgement = judge(solution, trace)
    mistakes = []
    for throw, verdict in zip(throws_of(trace, solution.rules), judgement.verdicts):
        if throw.seat == seat and throw.asked and throw.move != moves.FORFEIT:
            mistakes.append(Mistake(float(verdict["cost"]), throw, int(verdict["best_move"])))
    players = judgement.luck.shape[1]
    return _verdict(name, judgement.luck[0, seat], mistakes, is_estimated(solution, players))


def pad_verdicts(pad: ScorePad, solution: Solution) -> list[list[str]]:
    """Return a verdict for each player who entered dice on a score pad, from those turns alone."""
    verdicts = []
    for seat, name in enumerate(pad.names):
        all_turns = [turn for turn in pad.turns if turn.seat == seat]
        with_dice = [turn for turn in all_turns if turn.throws]
        if not with_dice:
            continue
        mistakes = []
        for turn in with_dice:
            mistakes += [_judge_move(solution, throw) for throw in turn.throws if throw.decided]
            if turn.answer:
                mistakes.append(_judge_answer(solution, turn.answer))
        gained = sum(
            chances_at(pad, turn.after, solution)[seat]
            - chances_at(pad, turn.before, solution)[seat]
            for turn in with_dice
        )
        luck = gained + sum(mistake.cost for mistake in mistakes)
        lines = _verdict(name, luck, mistakes, is_estimated(solution, len(pad.names)))
        lines.append(
            _("Turns with dice entered: {some} of {all}.", some=len(with_dice), all=len(all_turns))
        )
        verdicts.append(lines)
    return verdicts


def chances_at(pad: ScorePad, moment: Between, solution: Solution) -> list[float]:
    """Return each seat's chance to win, at a moment between two turns of a score pad.

    An offer whose dice are not known counts as declined.
    """
    seats = range(len(pad.names))
    is_over = moment.seat not in seats
    if is_over:
        if moment == pad.between:  # This is the pad's present state, which knows its winners.
            winners = seats_in(pad.state["winners"])
        else:
            winners = [seat for seat in seats if moment.scores[seat] == max(moment.scores)]
        return [1 / len(winners) if seat in winners else 0.0 for seat in seats]
    turn_order = [(moment.seat + step) % len(seats) for step in seats]
    scores = [moment.scores[seat] for seat in turn_order]
    busts = [moment.busts[seat] for seat in turn_order] if pad.rules.bust_penalty else []
    if moment.left and moment.left.dice:
        chances = solution.chances_at_offer(moment.offer(pad.rules, moment.left.dice))
    else:
        chances = solution.win_probabilities(scores, busts)
    return [chances[turn_order.index(seat)] for seat in seats]


def _judge_move(solution: Solution, throw: Throw) -> Mistake:
    """Compare the move that was made at a throw with the best one."""
    ranked = solution.move_values(throw.view)
    chances = {moves.encode(throw.view, move): chance for move, chance in ranked.items()}
    best = next(iter(chances))
    cost = max(chances[best] - chances[throw.move], 0.0)
    return Mistake(cost, throw, best)


def _judge_answer(solution: Solution, answer: Answer) -> Mistake:
    """Compare the answer that was given to an offer with the better one."""
    chances = solution.offer_values(answer.offer)
    best = next(iter(chances))
    cost = max(chances[best] - chances[answer.takes_over], 0.0)
    return Mistake(cost, answer, moves.encode_answer(best))


def _verdict(name: str, luck: float, mistakes: list[Mistake], estimated: bool) -> list[str]:
    """Return the lines of a verdict. `luck` is what the dice added to the chance to win."""
    figures = _luck_and_cost(luck, mistakes)
    if estimated:
        figures += " " + _("These are estimates.")
    return [_headline(name, luck), figures, *_worst_move_lines(mistakes)]


def _headline(name: str, luck: float) -> str:
    if abs(luck) < _ORDINARY_LUCK:
        return _("{name}: neither lucky nor unlucky.", name=name)
    if luck > 0:
        return _("{name}: a lucky game.", name=name)
    return _("{name}: an unlucky game.", name=name)


def _luck_and_cost(luck: float, mistakes: list[Mistake]) -> str:
    points = round(100 * abs(float(luck)))
    cost = number(100 * sum(mistake.cost for mistake in mistakes), ".1f")
    if luck > 0:
        return _(
            "The dice added {n} percentage points to the chance to win, and mistakes took {cost}.",
            n=points,
            cost=cost,
        )
    return _(
        "The dice took {n} percentage points from the chance to win, and mistakes {cost}.",
        n=points,
        cost=cost,
    )


def _worst_move_lines(mistakes: list[Mistake]) -> list[str]:
    worst = max(mistakes, key=lambda mistake: mistake.cost, default=None)
    if worst is None or worst.cost < WORTH_TELLING:
        return [_("Worst move: none worth mentioning. Well played.")]
    step = worst.throw
    view = step.position
    if isinstance(step, Answer):
        made = _("Worst move: round {round}: {move}.", round=view.round, move=step.words())
    else:
        made = _(
            "Worst move: round {round}, {dice}: {move}.",
            round=view.round,
            dice=spell(step.view.dice),
            move=step.words(),
        )
    return [
        made,
        _(
            "Better: {move} (+{gain} to win).",
            move=describe(view, worst.better),
            gain=percent(worst.cost),
        ),
    ]
