"""A small learned policy. `train.py` copies this folder into bots/ and adds the weights."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena import BatchBot, Rules, Views

Array = NDArray[Any]

SHAPE = (2, 7, 6)
"""A weight for throwing or banking, for each number of dice left, and for each feature."""


def features(views: Views) -> Array:
    """`[position, keep, feature]`."""
    total = views.total() / 1000
    last = np.broadcast_to(views.last_turn[:, None], total.shape)
    columns = [views.legal, 4 * views.points() / 1000, total.clip(0, 3), views.can_bank(), last]
    return np.stack([*columns, last & views.would_lead()], axis=2, dtype=np.float32)


def preferences(weights: Array, views: Views, seen: Array) -> Array:
    """`[position, action]`, where an action is twice the keep's place, plus one for banking."""
    liking = np.einsum("bpkf,pkf->pkb", weights[:, views.dice_left()], seen)
    liking[~views.legal] = -np.inf
    liking[~views.can_bank(), 1] = -np.inf
    return np.asarray(liking.reshape(len(views), -1))


class Learner(BatchBot):
    """A linear policy, trained by playing."""

    weights: ClassVar[Array]

    @classmethod
    def load(cls, rules: Rules) -> None:
        cls.weights = np.load(Path(__file__).parent / "weights.npy")

    def decide_batch(self, views: Views) -> tuple[ArrayLike, ArrayLike]:
        action = preferences(self.weights, views, features(views)).argmax(axis=1)
        return action // 2, action % 2 == 1
