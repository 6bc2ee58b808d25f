"""Solving a block at a time gives what solving all at once does."""

import numpy as np
import pytest

from arena.stats.elimination import solve


def matrix_of(groups, size, rng):
    """Return a positive definite matrix in which only the members of a group are linked."""
    matrix = np.eye(size) / 9
    for group in groups:
        weights = rng.normal(size=(len(group), len(group)))
        matrix[np.ix_(group, group)] += weights @ weights.T
    return matrix


WEEKS = [list(range(start, start + 8)) for start in range(1, 393, 4)]


@pytest.mark.parametrize(
    "groups",
    [
        pytest.param(WEEKS, id="versions that overlap"),
        pytest.param([[0, *week] for week in WEEKS], id="with an unchanged bot"),
        pytest.param([*WEEKS, [3, 200, 396]], id="with a version that comes back"),
        pytest.param([list(range(400))], id="everyone meets"),
        pytest.param([], id="nobody meets"),
    ],
)
@pytest.mark.parametrize("shape", [(400,), (400, 3)])
def test_the_solution_is_numpys(groups, shape):
    rng = np.random.default_rng(1)
    matrix = matrix_of(groups, 400, rng)
    right_side = rng.normal(size=shape)
    found = solve(matrix, right_side)
    assert found == pytest.approx(np.linalg.solve(matrix, right_side), abs=1e-9)
