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
    """A subclass does not, nor does a built-in bot with a parameter that is no ordinary number."""
    return entrant.source.built_in and all(
        type(value) in (int, float) and abs(value) < 2**53 for value in entrant.params.values()
    )


class BuiltInSeat(Seat):
    def load(self) -> None:
        from arena.strategies.arrays import array_player  # Listing the bots needs no Numba.

        entrant, self._order = self._spec.entrant, self._spec.order()
        self._rngs: dict[int, random.Random] = {}
        self._restarts = Counter[int]()
        table = self._spec.rules, self._spec.players
        self._player = array_player(entrant.info.name, entrant.params, *table, self._rng)

    def _decide(self, positions: Array) -> tuple[bytes, Forfeits]:
        began, moves = time.thread_time(), np.empty(positions.shape[1], dtype=np.uint8)
        self._player(positions, moves)
        self.seconds += time.thread_time() - began
        return moves.tobytes(), []

    def _forget(self, games: Sequence[int]) -> None:
        self._restarts.update(games)
        for game in self._rngs.keys() & games:
            del self._rngs[game]

    def _rng(self, game: int) -> random.Random:
        if game not in self._rngs:
            self._rngs[game] = random.Random(self._order.game_seed(game, self._restarts[game]))
        return self._rngs[game]
