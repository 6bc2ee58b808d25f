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

REMARK = "arena_remark"
"""This attribute of a notebook's error names what else in the notebook may explain it."""
UNSET_NAMES = "_arena_unset"
"""A notebook's builtins hold `passing_over.Guard.unset` under this name."""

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
    file, line = locate(places, folder)
    if left_the_debugger(error):  # The debugger found nothing to read.
        message = "breakpoint() needs --isolation none, or in a script isolation='none'"
        return Fault(EXCEPTION, message, "BdbQuit", file, line)
    message = _with_explanations(message, error, folder)
    if sys.platform == "wasi" and (needed := _not_in_wasm(why_unset(error) or error)):
        message = (
            f"it needs {needed}, and isolation wasm has only the game and the standard library"
        )
        name = NOT_IN_WASM
    message = tidy(message, folder)[:MAX_MESSAGE]
    text = tidy("".join(report.format()), folder)[-MAX_TRACEBACK:]
    return Fault(_kind_of_fault(error), message, name, file, line, text)


def why_unset(error: BaseException) -> BaseException | None:
    """If a notebook lacks a name because a statement was passed over, return what that raised."""
    if not isinstance(error, NameError):
        return None
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not frames:
        return None
    causes: dict[str, BaseException] = frames[-1].f_builtins.get(UNSET_NAMES, {})
    return causes.get(str(error.name))


def _with_explanations(message: str, error: BaseException, folder: str) -> str:
    """Add to Python's message what Arena knows of the error's cause or its cure."""
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        message += f" ({_READ_ONLY})"
    if isinstance(error, FileNotFoundError) and sys.platform == "wasi":
        message += " (a bot has only its own files here, and letter case counts)"
    if cause := why_unset(error):
        message += f", since the statement that sets it failed: {cause}"
    elif hint := hint_for(error):
        message = message.partition(". Did you ")[0] + hint  # Later Pythons add their own hint.
    if remark := vars(error).get(REMARK):
        message += f" ({remark})"
    denied_file = error.filename if isinstance(error, PermissionError) else None
    if folder and denied_file and Path(folder, str(denied_file)).is_relative_to(folder):
        message += " (large files in bots/ are shared, and can only be read)"
    return message


def _kind_of_fault(error: BaseException) -> str:
    """Return the kind of fault. It is `KILLED` if one of the bot's own processes was killed."""
    name = type(error).__name__
    if name == "BrokenProcessPool":
        return KILLED
    if name == "CalledProcessError" and any(signal in str(error) for signal in OUTSIDE_SIGNALS):
        return KILLED
    if isinstance(error, MemoryError):
        return MEMORY
    return EXCEPTION


def _not_in_wasm(error: BaseException) -> str:
    """Name what the bot needs and wasm lacks, or return "" if it failed for another reason."""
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
    """Return the last file and line that is in the bot's folder, or else the last of all."""
    for file, line in reversed(places):
        if folder and Path(file).is_relative_to(folder):
            return Path(file).relative_to(folder).as_posix(), line
    if not places:
        return "", 0
    file, line = places[-1]
    return Path(file).name, line


def dumped_frames(dump: str, folder: str) -> list[tuple[str, int, str]]:
    """Return the file, line and function of each frame from `faulthandler`, outermost first."""
    # On Windows it lists every thread. The current one crashed, or else the last is the main one.
    threads = re.split(r"^(?=Thread 0x|Current thread 0x)", dump, flags=re.MULTILINE)
    crashed = [thread for thread in threads if thread.startswith("Current")]
    text = crashed[-1] if crashed else threads[-1]
    # It escapes what is not ASCII but leaves backslashes, so a Windows path can look escaped.
    start = f"{folder}{os.sep}"
    parts = text.split(start.encode("ascii", "backslashreplace").decode())
    text = start.join(re.sub(r"\\x(\w\w)|\\u(\w{4})", _unescape, part) for part in parts)
    frames = re.findall(r'File "(.*)", line (\d{1,7}) in (.*)', text)
    return [(file, int(line), function) for file, line, function in reversed(frames)]


def tidy(text: str, folder: str) -> str:
    """Take out the folder's path and objects' addresses, which differ from run to run."""
    if folder:
        text = text.replace(folder, "bots")
    return re.sub(r" at 0x[0-9a-fA-F]+>", ">", text)


def _unescape(escape: re.Match[str]) -> str:
    """Return the character that a matched hexadecimal escape stands for, or else its text."""
    with suppress(ValueError):
        return chr(int(escape[1] or escape[2], 16))
    return escape[0]


def _is_ours(file: str) -> bool:
    """Whether a frame in this file belongs to the loading and asking of a bot, not to the bot."""
    is_importlib = file.startswith("<frozen importlib") or Path(file).parent.name == "importlib"
    return is_importlib or Path(file).is_relative_to(_HOSTING)
