"""Describing what a bot's code raised, in the same words on every run."""

import errno
import os
import re
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from arena.game.faults import (
    EXCEPTION,
    KILLED,
    MAX_MESSAGE,
    MAX_TRACEBACK,
    MEMORY,
    NOT_IN_WASM,
    OUTSIDE_SIGNALS,
    Fault,
)
from arena.hosting.inside.hints import hint_for
from arena.hosting.inside.passing_over import REMARK, why_unset

_HOSTING = Path(__file__).parents[1]
_READ_ONLY = "in the sandbox, only /tmp can be written to"
if sys.platform == "wasi":
    _READ_ONLY = "a bot can write no files here"


def fault_of(error: BaseException, folder: str) -> Fault:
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
        message += f" ({_READ_ONLY})"
    if isinstance(error, FileNotFoundError) and sys.platform == "wasi":
        message += " (a bot has only its own files here, and letter case counts)"
    passed_over = why_unset(error)
    if passed_over:
        message += f", since the statement that sets it failed: {passed_over}"
    elif hint := hint_for(error):
        message = message.partition(". Did you ")[0] + hint  # Later Pythons have their own.
    if remark := vars(error).get(REMARK):
        message += f" ({remark})"
    if sys.platform == "wasi" and (needed := _not_in_wasm(passed_over or error)):
        message = (
            f"it needs {needed}, and isolation wasm has only the game and the standard library"
        )
        name = NOT_IN_WASM
    if left_the_debugger(error):  # It found nothing to read.
        message = "breakpoint() needs --isolation none, or in a script isolation='none'"
        return Fault(EXCEPTION, message, "BdbQuit", *locate(places, folder))
    denied = error.filename if isinstance(error, PermissionError) else None
    if folder and denied and Path(folder, str(denied)).is_relative_to(folder):
        message += " (large files in bots/ are shared, and can only be read)"
    file, line = locate(places, folder)
    text = tidy("".join(report.format()), folder)[-MAX_TRACEBACK:]
    kind = MEMORY if isinstance(error, MemoryError) else EXCEPTION
    if name == "BrokenProcessPool" or (
        name == "CalledProcessError" and any(signal in str(error) for signal in OUTSIDE_SIGNALS)
    ):
        kind = KILLED  # One of the bot's own processes was.
    return Fault(kind, tidy(message, folder)[:MAX_MESSAGE], name, file, line, text)


def _not_in_wasm(error: BaseException) -> str:
    """What the bot needs, if that is why it failed."""
    module = error.name if type(error) is ModuleNotFoundError else None
    if not module or module.startswith("bots."):
        return ""
    if module == "arena.game.batch_bot":
        return "NumPy, as every BatchBot does"
    if module.startswith("arena."):
        return "Arena's solver or tools, which MaxScore and Optimal use too"
    if module.lstrip("_") in sys.stdlib_module_names or module in sys.stdlib_module_names:
        return f"`{module.lstrip('_')}`, which does not exist in WebAssembly"
    return "NumPy" if module == "numpy" else f"the module `{module}`"


def left_the_debugger(error: BaseException) -> bool:
    """Whether this is pdb's `quit`. From Python 3.14 on, that calls `sys.exit`."""
    if isinstance(error, SystemExit):
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        return bool(frames) and frames[-1].f_globals.get("__name__") == "pdb"
    return type(error).__name__ == "BdbQuit"


def locate(places: list[tuple[str, int]], folder: str) -> tuple[str, int]:
    """The last place that is in the bot's folder, or else the last of all."""
    for file, line in reversed(places):
        if folder and Path(file).is_relative_to(folder):
            return Path(file).relative_to(folder).as_posix(), line
    return (Path(places[-1][0]).name, places[-1][1]) if places else ("", 0)


def dumped_frames(dump: str, folder: str) -> list[tuple[str, int, str]]:
    """The file, line and function of each frame that `faulthandler` wrote, outermost first."""
    # On Windows it lists every thread. The current one crashed, or else the last is the main one.
    threads = re.split(r"^(?=Thread 0x|Current thread 0x)", dump, flags=re.MULTILINE)
    text = next((each for each in threads[::-1] if each.startswith("Current")), threads[-1])
    # It escapes what is not ASCII but leaves backslashes, so a Windows path can look escaped.
    start = f"{folder}{os.sep}"
    parts = text.split(start.encode("ascii", "backslashreplace").decode())
    text = start.join(re.sub(r"\\x(\w\w)|\\u(\w{4})", _unescape, part) for part in parts)
    frames = re.findall(r'File "(.*)", line (\d{1,7}) in (.*)', text)
    return [(file, int(line), function) for file, line, function in reversed(frames)]


def tidy(text: str, folder: str) -> str:
    """Without the folder's path and objects' addresses, which differ from run to run."""
    text = text.replace(folder, "bots") if folder else text
    return re.sub(r" at 0x[0-9a-fA-F]+>", ">", text)


def _unescape(found: re.Match[str]) -> str:
    with suppress(ValueError):
        return chr(int(found[1] or found[2], 16))
    return found[0]


def _is_ours(file: str) -> bool:
    plumbing = file.startswith("<frozen importlib") or Path(file).parent.name == "importlib"
    return plumbing or Path(file).is_relative_to(_HOSTING)
