from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from arena import BatchBot, Views

if TYPE_CHECKING:  # The commit that `baseline` compares with may have no offers.
    from arena import Offers


class Bulk(BatchBot):
    """`Plain`, with arrays."""

    def __init__(self, points: int = 350) -> None:
        self.points = points

    def decide_batch(self, views: Views) -> tuple[ArrayLike, ArrayLike]:
        enough = np.where(views.last_turn, views.would_lead(0), views.total(0) >= self.points)
        return 0, enough & views.can_bank(0)

    def take_over_batch(self, offers: "Offers") -> ArrayLike:
        return offers.points * offers.dice_left >= 1800
