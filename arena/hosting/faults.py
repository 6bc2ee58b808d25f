"""The ways in which a bot can fail."""

import errno
import re
import traceback
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

EXCEPTION = "exception"
ILLEGAL_MOVE = "illegal move"
TIMEOUT = "timeout"
MEMORY = "memory"
CRASH = "crash"
KILLED = "killed"
PROTOCOL = "protocol"
BATCH = "forfeited batch"

CHANCY = (TIMEOUT, MEMORY, KILLED)
"""These depend on the machine as well as on the bot, so a later run tries again."""

_ARENA = Path(__file__).parents[1]
_LONGEST = {"message": 300, "traceback": 4000}


@dataclass(frozen=True)
class Fault:
    kind: str
    message: str
    error: str = ""
    """The exception's class; for a forfeited batch, the kind of fault that led to it."""
    file: str = ""
    line: int = 0
    traceback: str = ""

    @property
    def chancy(self) -> bool:
        return (self.error if self.kind == BATCH else self.kind) in CHANCY

    @classmethod
    def from_bot(cls, note: Any) -> "Fault":
        """Check and trim a fault that a bot's process reported. Raises `ValueError`."""
        if not isinstance(note, dict) or note.get("kind") not in (EXCEPTION, ILLEGAL_MOVE, MEMORY):
            raise ValueError("not a fault")
        checked: dict[str, Any] = {}
        for each in fields(cls):
            value: Any = note.get(each.name)
            if type(value) is not each.type:
                raise ValueError(each.name)
            long = _LONGEST.get(each.name, 200)
            checked[each.name] = abs(value) % 10**7 if each.type is int else value[:long]
        return cls(**checked)


class Breakdown(Exception):
    """A bot's process cannot go on.

    `game` is the one being decided, if that is known. With `final`, the batch is lost at once.
    """

    def __init__(self, fault: Fault, game: int | None = None, final: bool = False) -> None:
        super().__init__(fault.message)
        self.fault, self.game, self.final = fault, game, final


def fault_of(error: BaseException, folder: Path | None) -> Fault:
    """Describe an exception by the deepest line of the bot's own that it passed."""
    # The innermost frames only: describing an endless recursion whole would take a move's time.
    report = traceback.TracebackException.from_exception(error, limit=-30)
    report.stack[:] = [frame for frame in report.stack if not _is_ours(frame.filename)]
    places = [(frame.filename, frame.lineno or 0) for frame in report.stack]
    name = type(error).__name__
    message = f"{name}: {report}".removesuffix(": ")
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 0))
        message = error.msg
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        message += " (in the sandbox, only /tmp can be written to)"
    file, line = locate(places, folder)
    text = tidy("".join(report.format()), folder)[-_LONGEST["traceback"] :]
    kind = MEMORY if isinstance(error, MemoryError) else EXCEPTION
    return Fault(kind, tidy(message, folder)[: _LONGEST["message"]], name, file, line, text)


def locate(places: list[tuple[str, int]], folder: Path | None) -> tuple[str, int]:
    """The last place that is in the bot's folder, or else the last of all."""
    for file, line in reversed(places):
        if folder and Path(file).is_relative_to(folder):
            return Path(file).relative_to(folder).as_posix(), line
    return (Path(places[-1][0]).name, places[-1][1]) if places else ("", 0)


def tidy(text: str, folder: Path | None) -> str:
    """Without the snapshot's path and objects' addresses, which differ from run to run."""
    text = text.replace(str(folder), "bots") if folder else text
    return re.sub(r" at 0x[0-9a-fA-F]+>", ">", text)


def _is_ours(file: str) -> bool:
    plumbing = file.startswith("<frozen importlib") or Path(file).parent.name == "importlib"
    return plumbing or Path(file).is_relative_to(_ARENA / "hosting")
