"""Naming an argument in a message as its reader would write it: as a flag, or as a keyword."""

from collections.abc import Iterator
from contextlib import contextmanager

_is_command = False  # For the whole process, since a command's threads write messages too.


@contextmanager
def in_a_command() -> Iterator[None]:
    """Make `argument` write command-line flags within the block."""
    global _is_command
    was_command = _is_command
    _is_command = True
    try:
        yield
    finally:
        _is_command = was_command


def argument(keyword: str, value: object = None, flag: str = "") -> str:
    """Return an argument as the reader of a message would write it.

    In a command that is `--max-games`, `--fresh` or `--update all`. In a script it is `max_games=`
    or `fresh=True`. Give `flag` if the flag is not named after the keyword.
    """
    if not _is_command:
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    flag = flag or f"--{keyword.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {value}"
