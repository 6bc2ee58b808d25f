"""What a learner sees. A trained `BatchBot` calls the same functions on its `Views`."""

from functools import lru_cache

import numpy as np

from arena.game.batch_bot import Views
from arena.game.packed import THROW_FACES, Array, packed_rules
from arena.game.rules import PENALTY_BUSTS, Rules, keep_width
from arena.game.scoring import USUAL_KEEPS

ACTIONS = 2 * USUAL_KEEPS
"""An action is twice a keep's place, plus one for banking. See also `action_count`."""

HIGHEST = 1000.0
"""No feature is larger."""


def action_count(rules: Rules) -> int:
    """`ACTIONS`, or more if the rules' own combinations allow more than 15 keeps."""
    return 2 * keep_width(rules)


def observation_size(rules: Rules, players: int) -> int:
    return 6 + action_count(rules) + 3 + players * (2 if rules.bust_penalty else 1)


def observe(views: Views) -> Array:
    """A float32 row for each position; docs/learning.md lists the columns."""
    rules, players = views.rules, views.opponent_scores.shape[1] + 1
    rows: Array = _throw_features(rules, players).take(views._throw, axis=0)
    own = [views.turn_points / 1000, views.entered, views.last_turn, views.score / rules.target]
    columns = [*own, *views.opponent_scores.T / rules.target]
    if rules.bust_penalty:
        columns += [busts / PENALTY_BUSTS for busts in (views.busts, *views.opponent_busts.T)]
    for column, values in enumerate(columns, start=-len(columns)):
        rows[:, column] = np.minimum(values, HIGHEST)
    return rows


def action_masks(views: Views) -> Array:
    """For each position, which actions are legal. A void stop is legal."""
    return np.asarray(_masks(views.rules).take(views._throw, axis=0))


@lru_cache(maxsize=8)
def _throw_features(rules: Rules, players: int) -> Array:
    packed, width = packed_rules(rules)[0], keep_width(rules)
    counts = (THROW_FACES[:, :, None] == np.arange(1, 7)).sum(axis=1)
    keeps = packed["keep_points"][:width].T / 1000, packed["keep_dice_left"][:width].T / 6
    known = np.hstack([counts / 6, *keeps]).clip(0, HIGHEST).astype(np.float32)
    return np.pad(known, [(0, 0), (0, observation_size(rules, players) - known.shape[1])])


@lru_cache(maxsize=8)
def _masks(rules: Rules) -> Array:
    keeps = np.arange(action_count(rules)) // 2
    return np.asarray(keeps < packed_rules(rules)[0]["keep_count"][:, None])
