"""What a learner sees. A trained `BatchBot` calls the same functions on its views and offers."""

from functools import lru_cache

import numpy as np

from arena.game.batch_bot import Offers, Views
from arena.game.moves import DECLINE, OFFER, TAKE_OVER
from arena.game.packed import THROW_FACES, Array, packed_rules
from arena.game.rules import PENALTY_BUSTS, Rules, keep_width
from arena.game.scoring import USUAL_KEEPS

ACTIONS = 2 * USUAL_KEEPS
"""An action is twice a keep's place, plus one for banking. See also `action_count`."""

ANSWERS = (DECLINE, TAKE_OVER)
"""At an offer, actions 0 and 1 stand for these moves."""

HIGHEST = 1000.0
"""No number in an observation is larger than this."""


def action_count(rules: Rules) -> int:
    """Return the number of actions.

    It is `ACTIONS`, or more if the rules' own combinations allow more than 15 keeps.
    """
    return 2 * keep_width(rules)


def observation_size(rules: Rules, players: int) -> int:
    """Return how many numbers an observation has."""
    throw = 6 + 2 * keep_width(rules)  # Each face's count, and each keep's points and dice left.
    turn = 3  # The points at stake, whether the player has entered, and whether it is the last.
    per_player = 2 if rules.bust_penalty else 1  # The score, and under a penalty the busts.
    offer = 1 if rules.take_over else 0  # The dice on offer.
    return throw + turn + players * per_player + offer


def observe(views: Views | Offers) -> Array:
    """Return a float32 row for each position; docs/learning.md lists the columns."""
    views = _as_views(views)
    rules = views.rules
    players = views.opponent_scores.shape[1] + 1
    rows: Array = _throw_features(rules, players).take(views._throw, axis=0)
    columns = [
        views.turn_points / 1000,
        views.entered,
        views.last_turn,
        views.score / rules.target,
        *views.opponent_scores.T / rules.target,
    ]
    if rules.bust_penalty:
        columns += [busts / PENALTY_BUSTS for busts in (views.busts, *views.opponent_busts.T)]
    if rules.take_over:
        columns.append(np.maximum(views._throw - OFFER, 0) / 6)
    # These fill the last columns, which `_throw_features` has left at zero.
    for column, values in enumerate(columns, start=-len(columns)):
        rows[:, column] = np.minimum(values, HIGHEST)
    return rows


def action_masks(views: Views | Offers) -> Array:
    """Return which actions are legal in each position. A void stop is legal."""
    return np.asarray(_masks(views.rules).take(_as_views(views)._throw, axis=0))


def _as_views(positions: Views | Offers) -> Views:
    """Return the positions as views. An offer becomes one with no dice and no keeps."""
    if isinstance(positions, Offers):
        return Views(positions._positions, positions.rules)
    return positions


@lru_cache(maxsize=8)
def _throw_features(rules: Rules, players: int) -> Array:
    """Return an observation for each throw, with zeros for all that is not about the dice."""
    packed = packed_rules(rules)[0]
    width = keep_width(rules)
    face_counts = (THROW_FACES[:, :, None] == np.arange(1, 7)).sum(axis=1)
    points = packed["keep_points"][:width].T
    dice_left = packed["keep_dice_left"][:width].T
    features = np.hstack([face_counts / 6, points / 1000, dice_left / 6])
    features = features.clip(0, HIGHEST).astype(np.float32)
    open_columns = observation_size(rules, players) - features.shape[1]
    return np.pad(features, [(0, 0), (0, open_columns)])


@lru_cache(maxsize=8)
def _masks(rules: Rules) -> Array:
    """Return which actions are legal at each throw or offer, as `[throw, action]`."""
    keeps = np.arange(action_count(rules)) // 2
    masks = np.asarray(keeps < packed_rules(rules)[0]["keep_count"][:, None])
    masks[OFFER:, : len(ANSWERS)] = True
    return masks
