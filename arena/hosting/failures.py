"""A bot's process that cannot go on."""

from arena.game.faults import MEMORY, Fault
from arena.game.limits import Limits


class BotProcessFailed(Exception):
    """`game` is the one being decided, if that is known. With `final`, the batch is lost."""

    def __init__(self, fault: Fault, game: int | None = None, final: bool = False) -> None:
        super().__init__(fault.message)
        self.fault, self.game, self.final = fault, game, final


def out_of_memory(limits: Limits) -> Fault:
    return Fault(MEMORY, f"needed more than {limits.memory_mb:,} MB (memory_mb)")
