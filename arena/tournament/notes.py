"""Remarks to the person running a tournament. They go to standard error, never into results."""

import sys

from tqdm import tqdm

from arena.text import printable


def say(note: str) -> None:
    tqdm.write(printable(note), file=sys.stderr)
