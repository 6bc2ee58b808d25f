"""Naming an argument in a message as its reader would write it: as a flag, or as a keyword."""

from collections.abc import Iterator
from contextlib import contextmanager

_is_command = False  # For the whole process, since a command's threads write messages too.


@contextmanager
def in_a_command() -> Iterator[None]:
    """Within the block, `argument` gives flags."""
    global _is_command
    before, _is_command = _is_command, True
    try:
        yield
    finally:
        _is_command = before


def argument(keyword: str, value: object = None, flag: str = "") -> str:
    """`--max-games`, `--fresh` or `--update all`; to a script, `max_games=` or `fresh=True`.

    `flag` is for one that is not named after its keyword.
    """
    if not _is_command:
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    flag = flag or f"--{keyword.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {value}"
