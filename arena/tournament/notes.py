"""Remarks to the person running a tournament. They go to standard error, never into results."""

import sys

from tqdm import tqdm

from arena.text import printable


def say(note: str) -> None:
    say_lines([printable(note)])


def say_lines(lines: list[str]) -> None:
    """Lines from `display`, which has made them printable. A progress bar steps aside."""
    if lines:
        tqdm.write("\n".join(lines), file=sys.stderr)
