"""The arguments and results of the IPython magics that a notebook can use."""

import io
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

_TIMING_OPTIONS = {
    "time": r"--no-raise-error",
    "timeit": r"-[tcqo]*[nrp] ?\d+|-v +\w+|-[tcqo]+",
    "prun": r"-[rq]*[lsTD] ?\S+|-[rq]+",
}
"""This maps each magic that times code to a pattern for one of its options."""
_RUN_OPTION = r"-[eGipt]+|-N\d+"
"""This matches the options of `%run` that Arena obeys, or that only change IPython's report."""
_CAPTURED_AS = "capture="


def split_options(magic: str, line: str) -> tuple[list[str], str]:
    """Split a timing magic's line into its options and the code that follows them."""
    options: list[str] = []
    line = line.strip()
    while option := re.match(rf"(?:{_TIMING_OPTIONS[magic]})(?: +|$)", line):
        options.append(option[0].strip())
        line = line[option.end() :]
    return options, line


def words_of(line: str) -> list[str]:
    """Split a line as a shell does, but take a backslash as part of a path."""
    return shlex.split(line.replace("\\", "/"), comments=True)


def script_of(line: str) -> tuple[list[str], bool]:
    """Read a `%run` line: the script's `sys.argv`, and whether it sees the notebook's names."""
    words = words_of(line)
    shares_names = False
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if not re.fullmatch(_RUN_OPTION, option):
            raise RuntimeError(f"%run cannot take {option} in a submission")
        if "i" in option:
            shares_names = True
    if not words or re.search(r"[${*]", "".join(words)):
        raise RuntimeError("%run needs its file and arguments written out, with no $, { or *")
    return words, shares_names


def capture_marks(line: str) -> list[str]:
    """Turn the arguments of `%%capture` into marks, the words in a stored cell's heading.

    They give the variable that gets the output, and the streams to capture. If no variable is
    named, there are no marks.
    """
    words = line.partition("#")[0].split()
    names = [word for word in words if word.isidentifier()]
    if not names:
        return []
    streams = [stream for stream in ("stdout", "stderr") if f"--no-{stream}" not in words]
    return [_CAPTURED_AS + names[0], *streams]


@contextmanager
def capturing(marks: list[str], names: dict[str, Any]) -> Iterator[None]:
    """Capture what a cell prints within the block, as `%%capture` does, if its `marks` say so.

    `marks` are the words of the cell's heading; see `capture_marks`. The output becomes a variable
    among the notebook's `names`.
    """
    stdout = io.StringIO()
    stderr = io.StringIO()
    with ExitStack() as undo:
        if "stdout" in marks:
            undo.enter_context(redirect_stdout(stdout))
        if "stderr" in marks:
            undo.enter_context(redirect_stderr(stderr))
        yield
    for mark in marks:
        if mark.startswith(_CAPTURED_AS):
            names[mark.removeprefix(_CAPTURED_AS)] = _Captured(stdout.getvalue(), stderr.getvalue())


class _Captured:
    """Holds a cell's output, with the attributes that IPython gives it."""

    def __init__(self, stdout: str, stderr: str) -> None:
        self.stdout = stdout
        self.stderr = stderr
        self.outputs: list[object] = []

    def __str__(self) -> str:
        return self.stdout

    def show(self) -> None:
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)

    __call__ = show
