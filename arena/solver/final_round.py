"""The exact chances of a final round.

Only the best score so far, and how many hold it, carry from one player to the next. So the players
are worked out from the last one back, each for every best score that it may face.
"""

import numpy as np

from arena.game.packed import Array
from arena.game.rules import Rules
from arena.solver import estimates
from arena.solver.estimates import Model, Seated
from arena.solver.table_turn import Endings, table_of, work_back

_EXACT_LEAD = 7
"""In usual turns. A best score that is raised by more is so safe that estimates will do."""


def make_exact(
    rules: Rules, model: Model, table: Seated, entered: bool, base: int, endings: Endings
) -> None:
    """Replace the estimates of those endings of a turn that a final round follows."""
    scores, closer = table.scores, estimates.closer_of(model, table)
    done, totals = closer or len(scores), scores[0] + base + np.arange(len(endings.stops))
    if done == 1 or not rules.final_round or (not closer and totals[-1] < model.target):
        return
    leaders = [player for player in range(done, len(scores)) if scores[player] == max(scores)]
    lowest = max(scores) if closer else max(model.target, totals[0])
    holders = max(len(leaders), 1)
    counts = sorted({1, 2, holders, holders + 1})
    chances = _chances(rules, model, scores[1:done], lowest, counts)

    def ending(rise: int, holding: list[int]) -> Array:
        found, shares = chances[rise, counts.index(len(holding))], np.zeros((len(scores), 1))
        shares[1:done, 0], shares[holding] = found[:-1], found[-1] / len(holding)
        return shares

    if closer:
        endings.bust = endings.void = endings.stops[:] = ending(0, leaders)
    least = estimates.least_of(model, entered)
    for level, rise in enumerate((totals - lowest).tolist()):
        if rise >= 0 and base + level >= least:
            holding = [0, *leaders] if rise == 0 else [0]
            endings.stops[level] = ending(min(rise, len(chances) - 1), holding)


def _chances(
    rules: Rules, model: Model, chasers: tuple[int, ...], lowest: int, counts: list[int]
) -> Array:
    """`[best score - lowest, holders, player]`: the chasers' chances, then that of the holders.

    `counts` are the numbers of holders that are told apart.
    """
    exact, rises = _EXACT_LEAD * model.usual, _EXACT_LEAD * model.usual + model.longest
    after = np.ones((rises, len(counts), 1))
    tied = [max(at for at, n in enumerate(counts) if n <= count + 1) for count in counts]
    for first in reversed(range(len(chasers))):
        before = np.empty((rises, len(counts), after.shape[2] + 1))
        before[exact:] = _estimated(model, chasers[first:], range(lowest + exact, lowest + rises))
        before[:exact] = _chase(rules, model, chasers[first], lowest, after, counts, tied)
        after = before
    return after


def _estimated(model: Model, chasers: tuple[int, ...], best_scores: range) -> Array:
    table = table_of(model, (0, *chasers), (0,) * (1 + len(chasers)))
    found = [[0.0] * len(table.scores) for _ in best_scores]
    for best, chances in zip(best_scores, found):
        estimates.after_turn(model, table, best, 0, True, chances)
    return np.roll(found, -1, axis=1)[:, None]


def _chase(
    rules: Rules,
    model: Model,
    score: int,
    lowest: int,
    after: Array,
    counts: list[int],
    tied: list[int],
) -> Array:
    """One player's last turn, for each best score and number of holders that it may face."""
    exact, gap = _EXACT_LEAD * model.usual, lowest - score
    least = estimates.least_of(model, score > 0)
    horizon = max(min(gap, model.longest), least) + exact + 2 * model.usual
    fails = np.pad(after[:exact], [(0, 0), (0, 0), (1, 0)])
    leads = np.pad(np.roll(after[:, 0], 1, axis=1), [(0, 0), (0, 1)])
    draws = np.pad(after[:exact, tied], [(0, 0), (0, 0), (1, 0)])
    draws[..., 0] = draws[..., -1] / (np.array(counts) + 1)
    draws[..., -1] -= draws[..., 0]
    fails, draws = (each.reshape(-1, each.shape[2]).T for each in (fails, draws))
    levels = np.arange(horizon + model.reach + 1)[:, None, None]
    faced = gap + np.arange(exact).repeat(len(counts))
    ahead = leads[(levels[:, 0, 0] - gap).clip(0, len(leads) - 1), :, None]
    stops = np.where(levels > faced, ahead, np.where(levels == faced, draws, fails))
    stops[:least] = fails
    throwing, _ = work_back(rules, Endings(fails, fails, stops, horizon))
    return np.asarray(throwing[0, -1].T.reshape(exact, len(counts), -1))
