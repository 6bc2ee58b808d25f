"""A bot's process that cannot go on."""

from arena.game.faults import MEMORY, TIMEOUT, Fault
from arena.game.limits import Limits, sleep_limit


class BotProcessFailed(Exception):
    """`game` is the one being decided, if that is known. With `final`, the batch is lost."""

    def __init__(self, fault: Fault, game: int | None = None, final: bool = False) -> None:
        super().__init__(fault.message)
        self.fault, self.game, self.final = fault, game, final
        self.log = ""
        """What a source printed before it failed to load."""


def out_of_memory(limits: Limits) -> Fault:
    return Fault(MEMORY, f"needed more than {limits.memory_mb:,} MB (memory_mb)")


def overran(seconds: float, is_loading: bool, asleep: bool = False) -> Fault:
    """Of one move, or of loading. `seconds` is what it was allowed to compute for."""
    limit = "load_seconds" if is_loading else "move_seconds"
    if asleep:
        return Fault(TIMEOUT, f"slept or waited for more than {sleep_limit(seconds):g} s ({limit})")
    return Fault(TIMEOUT, f"computed for more than {seconds:g} s ({limit})")


def used_up_pool(limits: Limits, asleep: bool = False) -> Fault:
    allowance = f"its game_seconds ({limits.game_seconds:g} s for each game)"
    return Fault(
        TIMEOUT, f"{'slept or waited for more than twice' if asleep else 'used up'} {allowance}"
    )
