"""How a bot answered the offers of a run, and the points that declining cost it.

This needs no solution, so that `arena check` stays quick.
"""

from dataclasses import dataclass

import numpy as np

from arena.game.moves import DECLINE, TAKE_OVER
from arena.game.packed import Array
from arena.game.rules import STEP, Rules
from arena.solver.turn import offer_gains
from arena.store.games import records_of
from arena.store.models import Run
from arena.store.store import Store


@dataclass
class OffersMet:
    """The offers that one bot answered."""

    taken: int = 0
    declined: int = 0
    points_missed: float = 0.0
    """Taking over the good ones among those declined would have added this much to mean turns."""

    def add(self, rules: Rules, events: Array) -> None:
        """Count the answers among these events of the bot's."""
        declined = events[events["move"] == DECLINE]
        gains = offer_gains(rules)
        steps = np.minimum(declined["turn_points"] // STEP, len(gains) - 1)
        self.taken += int(np.count_nonzero(events["move"] == TAKE_OVER))
        self.declined += len(declined)
        self.points_missed += float(gains[steps, declined["dice"] - 1].clip(0).sum())


def offers_met(store: Store, run: Run, bot: str) -> OffersMet:
    """Count the answers of the bot with this key. Under rules without offers, nothing is read."""
    rules = run.setup.rules
    met = OffersMet()
    if not rules.take_over:
        return met
    for match in store.matches(run):
        if bot not in match.bots:
            continue
        for rotations in store.batches(match.id):
            for batch in rotations:
                for part in records_of(match, batch).parts():
                    events = part.trace(rules).events
                    seats = part.seats_by_bot(batch.rotation)[:, match.bots.index(bot)]
                    met.add(rules, events[events["seat"] == seats[events["game"]]])
    return met
