"""This module solves the linear equations behind the ratings, which in a season are mostly zeros.

A season rates each version of each bot, and a version meets only those of its own weeks. Solving
for all the versions at once would take time in proportion to the cube of their number. So they are
eliminated a block at a time, the earliest first, and each block touches only the versions it met.
"""

from typing import NamedTuple

import numpy as np

from arena.stats.tally import Array

_BLOCK = 128
"""This many unknowns are eliminated at once."""


class _Eliminated(NamedTuple):
    """The unknowns of `block` equal `constants - factors @ unknowns[linked]`."""

    block: Array
    linked: Array
    factors: Array
    constants: Array


def solve(matrix: Array, right_side: Array) -> Array:
    """Return what `np.linalg.solve` does, for a symmetric and positive definite matrix."""
    size = len(matrix)
    if size <= _BLOCK:
        return np.linalg.solve(matrix, right_side)

    # An unchanged bot is linked to every week. If it went first, it would link them to each other.
    last_links = size - np.argmax(matrix[:, ::-1] != 0, axis=1)
    order = np.argsort(last_links, kind="stable")

    matrix = matrix.copy()
    right_side = right_side.copy()
    is_left = np.ones(size, bool)
    steps = []
    for start in range(0, size, _BLOCK):
        block = order[start : start + _BLOCK]
        is_left[block] = False
        rows = matrix[block]
        linked = np.flatnonzero(is_left & rows.any(axis=0))
        links = rows[:, linked]
        inverse = np.linalg.inv(rows[:, block])
        step = _Eliminated(block, linked, inverse @ links, inverse @ right_side[block])
        matrix[np.ix_(linked, linked)] -= links.T @ step.factors
        right_side[linked] -= links.T @ step.constants
        steps.append(step)

    unknowns = np.empty_like(right_side)
    for step in reversed(steps):
        unknowns[step.block] = step.constants - step.factors @ unknowns[step.linked]
    return unknowns
