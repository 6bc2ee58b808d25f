"""This module works out the exact chances of a final round.

Only the best score so far, and how many hold it, carry from one player to the next. So the players
are worked out from the last one back, each for every best score that it may face.
Under `take_over` an offer would carry too, so those rules keep their estimates.
"""

from bisect import bisect_right

import numpy as np

from arena.game.packed import Array
from arena.game.rules import Rules
from arena.solver import estimates
from arena.solver.estimates import Model, Seated
from arena.solver.table_turn import Endings, table_of, work_back

_EXACT_LEAD = 7
"""A best score that is raised by more usual turns than this is so safe that estimates will do."""


def make_exact(
    rules: Rules, model: Model, table: Seated, entered: bool, base: int, endings: Endings
) -> None:
    """Put exact chances in `endings` for each way of ending the turn that a final round follows.

    The other endings keep their estimates.
    """
    scores = table.scores
    closer = estimates.closer_of(model, table)
    first_done = closer or len(scores)  # The opponents before this one have their last turn left.
    totals = scores[0] + base + np.arange(len(endings.stops))
    if first_done == 1 or not rules.final_round:
        return
    if not closer and totals[-1] < model.target:
        return
    leaders = [player for player in range(first_done, len(scores)) if scores[player] == max(scores)]
    lowest_best = max(scores) if closer else max(model.target, totals[0])
    holders_now = max(len(leaders), 1)
    holder_counts = sorted({1, 2, holders_now, holders_now + 1})
    chances = _chances_of_chasers(rules, model, scores[1:first_done], lowest_best, holder_counts)

    def ending(rise: int, holders: list[int]) -> Array:
        """Return everyone's chance if these players hold the score `lowest_best + rise`."""
        case = chances[rise, holder_counts.index(len(holders))]
        shares = np.zeros((len(scores), 1))
        shares[1:first_done, 0] = case[:-1]
        shares[holders] = case[-1] / len(holders)
        return shares

    if closer:
        endings.bust = endings.void = endings.stops[:] = ending(0, leaders)
    least_bank = estimates.least_bank_of(model, entered)
    for level, rise in enumerate((totals - lowest_best).tolist()):
        if rise >= 0 and base + level >= least_bank:
            holders = [0, *leaders] if rise == 0 else [0]
            endings.stops[level] = ending(min(rise, len(chances) - 1), holders)


def _chances_of_chasers(
    rules: Rules, model: Model, chasers: tuple[int, ...], lowest_best: int, holder_counts: list[int]
) -> Array:
    """Return the chance of each chaser, and last that of the best score's holders together.

    `chasers` are the scores of those who have their last turn left. The axes are
    `[best score - lowest_best, holders, player]`, and `holder_counts` lists the numbers of holders
    that are told apart.
    """
    exact_rises = _EXACT_LEAD * model.usual_turn
    rises = exact_rises + model.longest
    safe_scores = range(lowest_best + exact_rises, lowest_best + rises)
    after = np.ones((rises, len(holder_counts), 1))  # After the last chaser, the holders have won.
    for first in reversed(range(len(chasers))):
        before = np.empty((rises, len(holder_counts), after.shape[2] + 1))
        before[exact_rises:] = _estimated_chances(model, chasers[first:], safe_scores)
        before[:exact_rises] = _before_last_turn(
            rules, model, chasers[first], lowest_best, after, holder_counts
        )
        after = before
    return after


def _estimated_chances(model: Model, chasers: tuple[int, ...], best_scores: range) -> Array:
    """Estimate each chaser's chance, and last the leaders', against each of these best scores.

    The axes are `[best score, holders, player]`. The number of holders is ignored, so that axis has
    one entry.
    """
    scores = (0, *chasers)
    table = table_of(model, scores, busts=(0,) * len(scores))
    rows = [[0.0] * len(scores) for _ in best_scores]
    for best, chances in zip(best_scores, rows):
        estimates.after_turn(model, table, best, 0, True, chances)
    holder_last = np.roll(rows, -1, axis=1)
    return holder_last[:, None]


def _before_last_turn(
    rules: Rules, model: Model, score: int, lowest_best: int, after: Array, holder_counts: list[int]
) -> Array:
    """Return the chances before the last turn of the chaser with this score, from those `after` it.

    The axes are as in `_chances_of_chasers`, and this chaser becomes the first player. Each best
    score and number of holders that it may face is one case of the turn.
    """
    exact_rises = _EXACT_LEAD * model.usual_turn
    gap = lowest_best - score
    least_bank = estimates.least_bank_of(model, score > 0)
    horizon = max(min(gap, model.longest), least_bank) + exact_rises + 2 * model.usual_turn

    # If the chaser falls short, it has no chance, and the others have theirs as in `after`.
    fails = _with_new_first_player(after[:exact_rises])
    # If it leads, it has the chance of a single holder, and the old holders have none.
    leads = np.pad(np.roll(after[:, 0], 1, axis=1), [(0, 0), (0, 1)])
    # If it draws level, there is one more holder, and it has its share of their chance.
    one_more = [bisect_right(holder_counts, count + 1) - 1 for count in holder_counts]
    draws = _with_new_first_player(after[:exact_rises, one_more])
    draws[..., 0] = draws[..., -1] / (np.array(holder_counts) + 1)
    draws[..., -1] -= draws[..., 0]

    # `work_back` takes its arrays as `[player, case]`.
    players = fails.shape[2]
    fails = fails.reshape(-1, players).T
    draws = draws.reshape(-1, players).T
    levels = np.arange(horizon + model.reach + 1)
    ahead = leads[(levels - gap).clip(0, len(leads) - 1), :, None]
    gap_by_case = gap + np.arange(exact_rises).repeat(len(holder_counts))
    lead = levels[:, None, None] - gap_by_case
    stops = np.where(lead > 0, ahead, np.where(lead == 0, draws, fails))
    stops[:least_bank] = fails
    throwing, _ = work_back(rules, Endings(fails, fails, stops[:, None], horizon))
    return np.asarray(throwing[0, -1].T.reshape(exact_rises, len(holder_counts), -1))


def _with_new_first_player(chances: Array) -> Array:
    """Return a copy of `chances[rise, holders, player]` with a first player who has no chance."""
    return np.pad(chances, [(0, 0), (0, 0), (1, 0)])
