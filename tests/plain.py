"""The game written slowly and plainly, sharing no logic with the product, to check it against."""

from collections import Counter
from functools import cache, reduce
from itertools import combinations, product, starmap

import numpy as np
from hypothesis import strategies as st

from arena import InputError, Rules
from arena.game.playable import check_playable


def combination(dice, rules):
    """The points of these dice as one combination, or 0."""
    shape, face = sorted(Counter(dice).values()), dice[0]
    for pattern, points in rules.combinations.items():
        if sorted(pattern) == list(map(str, dice)):
            return points
    for pattern, points in rules.combinations.items():
        if pattern.isalpha() and sorted(Counter(pattern).values()) == shape:
            return points
    if dice == (1,) * 6 and rules.six_ones:
        return rules.six_ones
    if len(dice) == 1:
        return {1: 100, 5: 50}.get(face, 0)
    if len(shape) == 1 and len(dice) >= 3:
        triple, extra = rules.three_ones if face == 1 else 100 * face, len(dice) - 3
        kinds = {"double": triple * 2**extra, "linear": triple * (1 + extra), "flat": 1000 * extra}
        kinds["step"] = triple + extra * rules.extra_die
        return kinds.get(rules.more_of_a_kind, 0) if extra else triple
    return (
        rules.straight * (dice == (1, 2, 3, 4, 5, 6))
        + rules.low_straight * (dice == (1, 2, 3, 4, 5))
        + rules.high_straight * (dice == (2, 3, 4, 5, 6))
        + rules.three_pairs * (shape == [2, 2, 2])
        + rules.four_and_pair * (shape == [2, 4])
        + rules.two_triples * (shape == [3, 3])
    )


def subsets(dice):
    return {part for size in range(1, len(dice) + 1) for part in combinations(dice, size)}


@cache
def worth(dice, rules):
    """The best split of all these dice; minus infinity if some die cannot score."""
    best = -np.inf if dice else 0
    for part in subsets(dice):
        if points := combination(part, rules):
            rest = tuple(sorted((Counter(dice) - Counter(part)).elements()))
            best = max(best, points + worth(rest, rules))
    return best


@cache
def keeps(throw, rules):
    """(dice, points, dice left), in the order that bots see them."""
    found = [
        (part, worth(part, rules), len(throw) - len(part) or rules.dice) for part in subsets(throw)
    ]
    if rules.no_score and len(throw) == rules.dice and not any(k[1] > 0 for k in found):
        return [(throw, rules.no_score, rules.dice)]
    return sorted((k for k in found if k[1] > 0), key=lambda k: (-k[1], len(k[0]), k[0]))


def may_bank(rules, entered, total, left):
    return (
        (total >= rules.min_bank)
        & (entered | (total >= rules.entry))
        & (not (rules.must_roll_hot_dice and left == rules.dice))
    )


def play(rules, players, throw_dice, choose):
    """One game. `choose(seat, position)` gives (keep's place, bank), or None to forfeit.

    In an offer's position, the number of dice stands for the throw, and the answer is a boolean.
    """
    scores, out, closer, moves = [0] * players, set(), None, []
    busts, entered = [0] * players, [not rules.entry] * players

    def leaders():
        playing = [seat for seat in range(players) if seat not in out]
        return [seat for seat in playing if scores[seat] == max(scores[s] for s in playing)]

    def ask(seat, round_, dice, total):
        others = [(seat + step) % players for step in range(1, players)]
        rivals = tuple(0 if other in out else scores[other] for other in others)
        position = dice, total, scores[seat], rivals, round_, closer is not None
        position += entered[seat], busts[seat], tuple(busts[o] * (o not in out) for o in others)
        moves.append((seat, position, move := choose(seat, position)))
        if move is None:
            out.add(seat)
        return move

    last_bank = None  # The points and the dice left, if the turn before this one was banked.
    for round_, seat in product(range(1, rules.max_rounds + 1), range(players)):
        if seat == closer or len(out) == players - 1:
            break
        if seat in out:
            continue
        total, left, throws = 0, rules.dice, 0
        if rules.take_over and last_bank and entered[seat]:
            banked, dice = last_bank
            if ask(seat, round_, dice, banked):
                total, left = banked, dice
        last_bank = None
        while seat not in out:
            throw = throw_dice(seat, round_, throws, left)
            offer, throws = keeps(throw, rules), throws + 1
            if throw == (1,) * 6 and rules.six_ones_wins:
                scores[seat] += total + (offer[0][1] if offer else 0)
                return scores, [seat], moves
            if not offer:
                busts[seat] += 1
                if rules.bust_penalty and busts[seat] == 3:
                    scores[seat], busts[seat] = max(0, scores[seat] - rules.bust_penalty), 0
                break
            move = ask(seat, round_, throw, total)
            if move is None:
                break
            _, points, left = offer[move[0]]
            total += points
            if move[1]:
                if may_bank(rules, entered[seat], total, left):
                    scores[seat], busts[seat], entered[seat] = scores[seat] + total, 0, True
                    last_bank = total, left
                break
        if closer is None and scores[seat] >= rules.target:
            closer = seat
            if not rules.final_round:
                break
    return scores, leaders(), moves


def offers_of(rules):
    """The chance of each (dice thrown, choices). The choices are None for a winning throw."""
    offers = Counter()
    for size in range(1, rules.dice + 1):
        throws = Counter(tuple(sorted(throw)) for throw in product(range(1, 7), repeat=size))
        for throw, ways in throws.items():
            wins = throw == (1,) * 6 and rules.six_ones_wins
            choices = frozenset((points // 50, left) for _, points, left in keeps(throw, rules))
            offers[size, None if wins else choices] += ways / 6**size
    return offers


def improve(rules, offers, scores, endings, throwing, taken_over=None):
    """One step of value iteration on `throwing[case, stake, dice]`, all in steps of 50.

    In each case the mover has a score, and `endings[case, score]` is the worth of ending the turn
    on any score. Stakes stop growing at the end of their axis. `taken_over[case, stake, dice]` is
    the worth of a bank if the opponent takes it over, where she may.
    """
    cases, stakes = np.arange(len(scores))[:, None], np.arange(throwing.shape[1])
    scores = scores[:, None]
    better = throwing.copy()

    @cache
    def after(steps, left):
        total = np.minimum(stakes + steps, stakes[-1])
        banked = total * may_bank(rules, scores > 0, 50 * total, left)
        stopping = endings[cases, scores + banked]
        if taken_over is not None:
            stopping = np.where(banked, np.minimum(stopping, taken_over[:, total, left]), stopping)
        return np.maximum(better[:, total, left], stopping)

    def best(choices):
        if choices is None:
            return 1
        return reduce(np.maximum, starmap(after, choices)) if choices else endings[cases, scores]

    for size in range(1, rules.dice + 1):  # More dice build on the new values of fewer.
        own = ((choices, chance) for (thrown, choices), chance in offers.items() if thrown == size)
        better[..., size] = sum(chance * best(choices) for choices, chance in own)
    return better


def value_iteration(rules, most_stake):
    """`[score, rival, stake, dice]`, in steps of 50: the chance to win on throwing."""
    target, top, offers = rules.target // 50, most_stake // 50, offers_of(rules)
    totals = np.arange(target + top)

    def settle(scores, endings_given, taken_over_given=lambda _: None):
        throwing = np.zeros((len(scores), top + 1, rules.dice + 1))
        while True:
            before, endings = throwing, endings_given(throwing)
            throwing = improve(rules, offers, scores, endings, before, taken_over_given(before))
            if np.abs(before - throwing).max() < 1e-8:
                return throwing

    starts = np.zeros((target, len(totals)))  # [score, rival]
    every_throw = np.zeros((target, len(totals), top + 1, rules.dice + 1))  # And then stake, dice.
    if rules.final_round:
        # An entered chaser's score matters only through the gap, so 0 and 50 stand for all.
        scores, rivals = np.repeat([0, 1], len(totals)), np.tile(totals, 2)[:, None]
        last = settle(scores, lambda _: np.sign(np.arange(top + 2) - rivals) / 2 + 0.5)
        every_throw[0], entered = last.reshape(2, -1, *last.shape[1:])
        for score in range(1, target):
            every_throw[score, target:] = entered[totals[target:] - score + 1]
        starts[:] = every_throw[..., 0, -1]
    scores, rivals = np.divmod(np.arange(target**2), target)

    def endings(throwing):
        starts[:, :target] = throwing[:, 0, -1].reshape(target, target)
        return 1 - starts[rivals]

    def taken_over(throwing):
        if not rules.take_over:
            return None
        every_throw[:, :target] = throwing.reshape(target, target, top + 1, -1)
        stakes = np.arange(top + 1)
        taking = every_throw[rivals[:, None], scores[:, None] + stakes, stakes]
        has_entered = (rivals > 0) | (not rules.entry)
        return 1 - taking * has_entered[:, None, None]

    return settle(scores, endings, taken_over).reshape(target, target, top + 1, -1)


def points(most):
    return st.sampled_from([0, *range(50, most + 1, 50)]) | st.just(0)


def random_rules(most_target, most_points):
    return st.builds(
        Rules,
        dice=st.sampled_from([6, 5]),
        target=st.sampled_from(range(50, most_target + 1, 50)),
        entry=points(1000),
        min_bank=points(400),
        three_ones=points(1000),
        more_of_a_kind=st.sampled_from(["double", "linear", "flat", "step", "none"]),
        extra_die=points(1000),
        no_score=points(500),
        bust_penalty=points(1500),
        combinations=st.dictionaries(st.sampled_from(PATTERNS), points(most_points), max_size=4),
        six_ones_wins=st.booleans(),
        must_roll_hot_dice=st.booleans(),
        final_round=st.booleans(),
        take_over=st.booleans(),
        max_rounds=st.sampled_from([1000, 1, 3]),
        **dict.fromkeys(COMBINATIONS, points(most_points)),
    ).filter(turns_end)


def turns_end(rules):
    try:
        check_playable(rules)
    except InputError:
        return False
    return True


PATTERNS = ("aaabb", "aaaaa", "aaa", "aabb", "abcde", "1111", "222", "1", "2", "66", "234", "11155")

COMBINATIONS = (
    *("six_ones", "straight", "low_straight", "high_straight"),
    *("three_pairs", "four_and_pair", "two_triples"),
)
