"""The error of a bot that cannot go on, and the faults of passing a limit."""

from arena.game.faults import MEMORY, TIMEOUT, Fault
from arena.game.limits import Limits, sleep_limit


class BotProcessFailed(Exception):
    """Raised when a bot's process cannot go on.

    `game` is the one that it was deciding, if that is known. With `final`, the batch is lost.
    """

    def __init__(self, fault: Fault, game: int | None = None, final: bool = False) -> None:
        super().__init__(fault.message)
        self.fault = fault
        self.game = game
        self.final = final
        self.log = ""
        """This is what a source printed before it failed to load."""


def out_of_memory(limits: Limits) -> Fault:
    return Fault(MEMORY, f"needed more than {limits.memory_mb:,} MB (memory_mb)")


def overran(seconds: float, is_loading: bool, asleep: bool = False) -> Fault:
    """Return the fault of taking too long to move or to load.

    The bot could compute for `seconds`.
    """
    limit = "load_seconds" if is_loading else "move_seconds"
    if asleep:
        return Fault(TIMEOUT, f"slept or waited for more than {sleep_limit(seconds):g} s ({limit})")
    return Fault(TIMEOUT, f"computed for more than {seconds:g} s ({limit})")


def used_up_pool(limits: Limits, asleep: bool = False) -> Fault:
    """Return the fault of taking too long over all the games of a batch."""
    allowance = f"its game_seconds ({limits.game_seconds:g} s for each game)"
    if asleep:
        return Fault(TIMEOUT, f"slept or waited for more than twice {allowance}")
    return Fault(TIMEOUT, f"used up {allowance}")
