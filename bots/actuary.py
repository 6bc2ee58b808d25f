import numpy as np
from numpy.typing import ArrayLike

from arena import BatchBot, Views

BUST_CHANCE = np.array([0, 0.667, 0.444, 0.278, 0.157, 0.077, 0.023])  # By dice thrown.


class Actuary(BatchBot):
    """Banks when a throw would risk over 110 points on average. Decides in bulk, with NumPy."""

    def decide_batch(self, views: Views) -> tuple[ArrayLike, ArrayLike]:
        risk = BUST_CHANCE[views.dice_left(0)] * views.total(0)
        enough = np.where(views.last_turn, views.would_lead(0), risk > 110)
        return 0, enough & views.can_bank(0)
