"""The reasons for which a bot forfeits a game."""

from dataclasses import dataclass

EXCEPTION = "exception"
ILLEGAL_MOVE = "illegal move"
TIMEOUT = "timeout"
MEMORY = "memory"
CRASH = "crash"
KILLED = "killed"
PROTOCOL = "protocol"
BATCH = "forfeited batch"

MACHINE_DEPENDENT = {TIMEOUT: "ran out of time", MEMORY: "ran out of memory", KILLED: "was killed"}
"""These kinds of fault might not happen again. Each has the words that are said of its bot."""

OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
"""People and the system send these signals. A bot's own mistakes raise others."""

NOT_IN_WASM = "NotInWasm"
"""This is a fault's `error` if the bot needs something that isolation `wasm` does not have."""

MAX_MESSAGE = 300
MAX_TRACEBACK = 4000


@dataclass(frozen=True)
class Fault:
    """What a bot did wrong, and where in its code."""

    kind: str
    message: str
    error: str = ""
    """This names the exception's class, the signal, or the kind that led to a forfeited batch."""
    file: str = ""
    line: int = 0
    traceback: str = ""
    repeatable: bool = False
    """Whether its limit was counted, and not measured, so that it is the same on any machine."""

    @property
    def original_kind(self) -> str:
        """Return the fault's kind, or for a forfeited batch the kind that led to it."""
        # A forfeited batch keeps the kind of the fault that caused it in `error`.
        return self.error if self.kind == BATCH else self.kind

    @property
    def machine_dependent(self) -> bool:
        """Whether the fault might not happen again, so that its match must not be reused."""
        return self.original_kind in MACHINE_DEPENDENT and not self.repeatable

    @property
    def group(self) -> tuple[object, ...]:
        """Return a key that is the same for faults that are reported as one.

        The line counts only for an exception, since a timeout stops at a line by chance.
        """
        place = (self.file, self.line) if self.kind == EXCEPTION else ()
        return (self.kind, self.error, *place)
