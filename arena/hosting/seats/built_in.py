"""A built-in bot. It is Arena's own code, so it needs no process and has no limits."""

import random
import time
from collections import Counter
from collections.abc import Sequence

import numpy as np

from arena.game.entrant import Entrant
from arena.game.packed import Array
from arena.hosting.inside.answering import Forfeits
from arena.hosting.seats.base import Seat


def plays_in_arrays(entrant: Entrant) -> bool:
    """Whether an entrant is a built-in bot whose parameters are all ordinary numbers.

    Such a bot plays in the referee's own process. A subclass of it does not.
    """
    # The arrays hold floats, which are exact for whole numbers only up to 2**53.
    return entrant.source.built_in and all(
        type(value) in (int, float) and abs(value) < 2**53 for value in entrant.params.values()
    )


class BuiltInSeat(Seat):
    def load(self) -> None:
        from arena.strategies.arrays import array_player  # Listing the bots needs no Numba.

        spec = self._spec
        self._order = spec.order()
        self._rngs: dict[int, random.Random] = {}
        self._restarts = Counter[int]()
        self._player = array_player(
            spec.entrant.info.name, spec.entrant.params, spec.rules, spec.players, self._rng
        )

    def _decide(self, positions: Array) -> tuple[bytes, Forfeits]:
        began = time.thread_time()
        moves = np.empty(positions.shape[1], dtype=np.uint8)
        self._player(positions, moves)
        self.seconds += time.thread_time() - began
        return moves.tobytes(), []

    def _answer_offers(self, offers: Array) -> tuple[bytes, Forfeits]:
        return self._decide(offers)

    def _forget(self, games: Sequence[int]) -> None:
        """Drop these games' generators, so that the new games in their places get new seeds."""
        self._restarts.update(games)
        for game in self._rngs.keys() & games:
            del self._rngs[game]

    def _rng(self, game: int) -> random.Random:
        """Return the bot's random generator for a game, seeded as `Bot.rng` would be."""
        if game not in self._rngs:
            self._rngs[game] = random.Random(self._order.game_seed(game, self._restarts[game]))
        return self._rngs[game]
