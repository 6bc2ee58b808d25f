"""Holding a running bot to its limits, by sampling it now and then.

Before it ends a late bot, it asks for the line that the bot is on: by a signal, or on Windows by a
named event. The bot's process writes the game that it is deciding to a mapped file, which tells
the referee which game to forfeit after a death.
"""

import math
import time
from collections.abc import Callable

from arena.game.limits import Limits, sleep_limit
from arena.hosting.failures import BotProcessFailed, out_of_memory, overran, used_up_pool
from arena.hosting.meter import Meter


class Monitor:
    """Counts CPU time, and time spent neither computing nor waiting for a core.

    A move is timed from when it is first seen, so the doubt always favours the bot.
    """

    def __init__(self, meter: Meter, limits: Limits, deciding: Callable[[], int | None]) -> None:
        self._interval = min(max(limits.move_seconds / 10, 0.005), 0.05)
        self._due = time.monotonic() + self._interval
        self._meter = meter
        self._limits = limits
        self._deciding = deciding
        self._pool = math.inf
        self._loading = 0.0
        self._seconds = 0.0
        self._asleep = 0.0
        self._calls = 0
        self._allowed = 0.0
        self._move: tuple[int, int | None] | None = None
        self._seconds_before_move = 0.0
        self._asleep_before_move = 0.0

    def loaded(self, games: int) -> None:
        """Note that the bot has loaded, to play so many games.

        From now on, its time is thinking.
        """
        self._loading = self._meter.seconds()
        self._asleep = 0.0
        self._pool = games * self._limits.game_seconds

    def begin_call(self, allowed: float) -> float:
        """Note that a request is about to be sent, and return the seconds until the next sample."""
        self._calls += 1
        self._allowed = allowed
        return self.watch(waiting=False)

    def watch(self, waiting: bool) -> float:
        """Take a sample if one is due, and return the seconds until the next.

        Raises `BotProcessFailed` if a limit is passed. `waiting` means that an answer is due.
        """
        left = self._due - time.monotonic()
        if left > 0:
            return left
        self._sample(waiting)
        return self._interval

    def split(self, total: float) -> tuple[float, float]:
        """Split a final count of CPU time into the seconds of loading and those of thinking."""
        total = max(total, self._seconds, self._loading)
        if self._pool == math.inf:  # The bot has not finished loading.
            return total, 0.0
        return self._loading, total - self._loading

    def _sample(self, waiting: bool) -> None:
        """Measure the bot's processes, and raise `BotProcessFailed` if they are past a limit.

        `waiting` means that an answer is due, so that idle time counts as sleep.
        """
        before = self._seconds
        self._seconds = self._meter.seconds()
        # Samples are counted, not the clock, so that a suspended referee does not blame the bot.
        if waiting and not self._meter.is_busy():
            self._asleep += max(self._interval - max(self._seconds - before, 0), 0)
        self._due = time.monotonic() + self._interval
        game = self._deciding()
        if self._meter.uses_more_than(self._limits.memory_mb):
            raise BotProcessFailed(out_of_memory(self._limits), game)
        if waiting:
            self._check_move(game)
        self.check_pool(self._seconds)

    def check_pool(self, total: float) -> None:
        """Raise `BotProcessFailed` if the bot has used up its time for all the games."""
        _, thinking = self.split(total)
        if thinking > self._pool:
            raise BotProcessFailed(used_up_pool(self._limits), final=True)
        if self._asleep > sleep_limit(self._pool):
            raise BotProcessFailed(used_up_pool(self._limits, asleep=True), final=True)

    def _check_move(self, game: int | None) -> None:
        """Raise `BotProcessFailed` if the bot has computed or slept too long over one move.

        A move is known by its request and its game. Its clock starts when it is first seen here.
        """
        if self._move != (self._calls, game):
            self._move = (self._calls, game)
            self._seconds_before_move = self._meter.seconds()
            self._asleep_before_move = self._asleep
            return
        computed_too_long = self._seconds - self._seconds_before_move > self._allowed
        slept_too_long = self._asleep - self._asleep_before_move > sleep_limit(self._allowed)
        if computed_too_long or slept_too_long:
            is_loading = self._pool == math.inf
            fault = overran(self._allowed, is_loading, asleep=not computed_too_long)
            raise BotProcessFailed(fault, game)
