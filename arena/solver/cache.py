"""Rules are solved when first needed. Solutions are kept on disk, where processes share them."""

import hashlib
import os
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from arena.cores import usable_cores
from arena.game.packed import Array
from arena.game.rules import LATER_OPTIONS, Rules, options_to_hash
from arena.news import note, task
from arena.solver.layout import NotSolvable, lay_out
from arena.solver.model import solvable_rules
from arena.solver.round_cap import cap_matters
from arena.solver.solution import Solution
from arena.solver.values import Values

VERSION = 1
MAX_BYTES = 2_000_000_000
MAX_HOUSE_SOLUTIONS = 4

_CHECKSUM_BYTES = 64
_ONE_AT_A_TIME = threading.Lock()


def cache_dir() -> Path:
    """Return the folder in which solutions are kept."""
    if moved := os.environ.get("ARENA_CACHE_DIR"):
        return Path(moved).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("arena-10000", appauthor=False)


def solve(rules: Rules, *, estimate: bool = False) -> Solution:
    """Return the solution of these rules from the cache, or solve them now.

    Raises `NotSolvable` if they have no exact solution. With `estimate`, it does so only if they
    cannot be estimated either.
    """
    try:
        lay_out(solvable_rules(rules) if estimate else rules)
    except NotSolvable as error:
        advice = " `solve(rules, estimate=True)` may give estimates." if not estimate else ""
        raise NotSolvable(f"{error}{advice}") from None
    with _ONE_AT_A_TIME:
        return _solution(rules, cache_dir())


def is_cached(rules: Rules) -> bool:
    """Whether the cache has a file for these rules' solution, whether that is exact or estimated.

    The file's contents are not checked. Raises `NotSolvable`.
    """
    return _path(solvable_rules(rules), cache_dir()).exists()


def solution_for(rules: Rules) -> Solution | None:
    """Return the solution of these rules, exact or estimated, or None if they have neither."""
    try:
        return solve(rules, estimate=True)
    except NotSolvable:
        return None


def solution_to_show(rules: Rules) -> Solution | None:
    """Return what `solution_for` does, but None if the round cap makes its chances wrong."""
    return None if cap_matters(rules) else solution_for(rules)


def solved_already(rules: Rules) -> Solution | None:
    """Return the rules' solution, or None if they have none, without checking a cached file.

    This is for the bots of a run, which has just compared the file's checksum. If the file is
    missing, the rules are solved.
    """
    try:
        solved = solvable_rules(rules)
    except NotSolvable:
        return None
    values = _open(_path(solved, cache_dir()), lay_out(solved), check=False)
    return Solution(rules, values) if values else solution_for(rules)


def stored_solution(rules: Rules) -> Solution | None:
    """Return the solution if it is on disk, and never solve or wait. Raises `NotSolvable`."""
    solved = solvable_rules(rules)
    for folder in (_house_folder(), cache_dir()):
        if values := _open(_path(solved, folder), lay_out(solved), check=True):
            return Solution(rules, values)
    return None


def solve_house_rules(rules: Rules) -> None:
    """Solve rules that a visitor of the site chose, for `stored_solution` to find.

    They have a folder and a lock of their own, so they neither push a tournament's solution out
    nor hold up its solving. Only the few that were opened last are kept.
    """
    from filelock import FileLock

    solved = solvable_rules(rules)
    folder = _house_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "solving.lock"):
        if stored_solution(rules) is not None:
            return
        layout = lay_out(solved)
        values = _compute(solved, layout)
        _make_room(folder, _file_size(layout), most_others=MAX_HOUSE_SOLUTIONS - 1)
        _write(_path(solved, folder), values)


def _house_folder() -> Path:
    """Return the folder for the solutions of rules that visitors of the site chose."""
    return cache_dir() / "house-rules"


@lru_cache(maxsize=2)
def _solution(rules: Rules, folder: Path) -> Solution:
    """Return the rules' solution from the cache in `folder`, or else solve and cache them."""
    return Solution(rules, _open_or_compute(solvable_rules(rules), folder))


def _open_or_compute(rules: Rules, folder: Path) -> Values:
    """Return the values from their file, or compute and keep them.

    If they cannot be kept, that is noted, and they are returned all the same.
    """
    from filelock import FileLock

    layout = lay_out(rules)
    path = _path(rules, folder)
    values = _open(path, layout, check=True)
    if values is not None:
        return values
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "solving.lock"):
            # Whoever held the lock may have solved the same rules.
            values = _open(path, layout, check=True)
            if values is None:
                values = _compute(rules, layout)
                _make_room(folder, _file_size(layout))
                _write(path, values)
                values = _open(path, layout, check=False) or values
    except OSError as error:
        note(f"The solution cannot be kept in {folder}: {error.strerror}.")
    return values or _compute(rules, layout)


def _path(rules: Rules, folder: Path) -> Path:
    """Return the file for the solution of these rules. All round caps share one file."""
    hashed = options_to_hash(replace(rules, max_rounds=1))
    options = tuple(
        (key, value) if key in LATER_OPTIONS else value for key, value in hashed.items()
    )
    name = hashlib.sha256(repr((VERSION, sys.byteorder, options)).encode()).hexdigest()[:24]
    return folder / f"{name}.solution"


def _compute(rules: Rules, layout: Values) -> Values:
    """Solve the rules, and return `layout` with its two large tables filled in."""
    from arena.solver.pairs import solve_pairs  # Reading a solution needs no Numba.

    pairs = layout.target**2
    values = layout._replace(
        starts=np.zeros(pairs), throws=np.zeros(layout.offsets[-1], dtype=np.float32)
    )
    with task("Solving the rules, once", "pairs", pairs):
        solve_pairs(rules, values, min(usable_cores(), 8))
    return values


def _file_size(layout: Values) -> int:
    """Return the size of a solution's file in bytes.

    It holds a checksum, then `starts` at 8 bytes a value, and `throws` at 4.
    """
    return _CHECKSUM_BYTES + 8 * layout.target**2 + 4 * int(layout.offsets[-1])


def _checksum(path: Path, values: Values) -> bytes:
    """Return a checksum of the file's name and tables. Summing blocks first is much faster."""
    words: Array = values.throws.view(np.uint32)
    sums = np.add.reduceat(words, np.arange(0, len(words), 4096), dtype=np.uint32)
    return hashlib.blake2b(path.name.encode() + values.starts.tobytes() + sums.tobytes()).digest()


def _open(path: Path, layout: Values, check: bool) -> Values | None:
    """Return the values mapped from a file, or None if it is missing or damaged.

    Only with `check` is its checksum compared, and the file marked as used.
    """
    try:
        data = np.asarray(np.memmap(path, mode="r"))
    except (OSError, ValueError):
        return None
    if len(data) != _file_size(layout):
        return None
    split = _CHECKSUM_BYTES + 8 * layout.target**2
    values = layout._replace(
        starts=data[_CHECKSUM_BYTES:split].view(np.float64), throws=data[split:].view(np.float32)
    )
    if check:
        if data[:_CHECKSUM_BYTES].tobytes() != _checksum(path, values):
            return None
        with suppress(OSError):
            os.utime(path)  # The least recently used solution is the first to go.
    return values


def _write(path: Path, values: Values) -> None:
    """Write a solution's file whole or not at all. The caller must hold the folder's lock."""
    partial = path.with_name("solution.partial")  # One name will do under the lock.
    try:
        with partial.open("wb") as file:
            for part in (_checksum(path, values), values.starts.data, values.throws.data):
                file.write(part)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _make_room(folder: Path, needed: int, most_others: int = sys.maxsize) -> None:
    """Remove the least recently used solutions, so that one of `needed` bytes fits the cache.

    At most `most_others` solutions are left.
    """
    latest_first = sorted(folder.glob("*.solution"), key=lambda path: -path.stat().st_mtime)
    for place, old in enumerate(latest_first):
        needed += old.stat().st_size
        if needed > MAX_BYTES or place >= most_others:
            with suppress(OSError):  # Windows will not remove a file that is mapped.
                old.unlink()
