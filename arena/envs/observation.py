"""What a learner sees. A trained `BatchBot` calls the same functions on its `Views`."""

from functools import lru_cache

import numpy as np

from arena.game import moves
from arena.game.batch import Views
from arena.game.rules import Rules
from arena.game.scoring import MAX_KEEPS
from arena.game.tables import THROW_FACES, Array, sheet_of

ACTIONS = moves.MOVES
"""An action is twice a keep's place, plus one for banking."""

HIGHEST = 1000.0
"""No feature is larger."""

_OF_THE_THROW = 6 + 2 * MAX_KEEPS


def observation_size(players: int) -> int:
    return _OF_THE_THROW + 3 + players


def observe(views: Views) -> Array:
    """A float32 row for each position; docs/learning.md lists the columns."""
    rules, players = views.rules, views.opponent_scores.shape[1] + 1
    rows: Array = _throw_features(rules, players).take(views._throw, axis=0)
    own = [views.turn_points / 1000, views.entered, views.last_turn, views.score / rules.target]
    for column, values in enumerate([*own, *views.opponent_scores.T / rules.target]):
        rows[:, _OF_THE_THROW + column] = np.minimum(values, HIGHEST)
    return rows


def action_masks(views: Views) -> Array:
    """For each position, which actions are legal. A void stop is legal."""
    return np.asarray(_masks(views.rules).take(views._throw, axis=0))


@lru_cache(maxsize=8)
def _throw_features(rules: Rules, players: int) -> Array:
    sheet = sheet_of(rules)[0]
    counts = (THROW_FACES[:, :, None] == np.arange(1, 7)).sum(axis=1)
    later = np.zeros((len(THROW_FACES), observation_size(players) - _OF_THE_THROW))
    columns = [counts / 6, sheet["keep_points"] / 1000, sheet["keep_dice_left"] / 6, later]
    return np.hstack(columns).clip(0, HIGHEST).astype(np.float32)


@lru_cache(maxsize=8)
def _masks(rules: Rules) -> Array:
    return np.asarray(np.arange(ACTIONS) // 2 < sheet_of(rules)[0]["keep_count"][:, None])
