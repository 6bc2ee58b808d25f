"""Compiled code that different processes have kept on disk is never mixed up."""

import subprocess
import sys

import pytest

STEPS = "".join(f"    if games[0].score == -{n}: games[0].busts[0] //= {n}\n" for n in range(1, 80))
"""These make a function too long to be inlined."""
LOOPS = f"""
from arena.game.compiled import compiled

@compiled
def score_of(games):
{STEPS}
    return games[0].score

@compiled
def first_score(games):
    return score_of(games)
"""
CALLS = """
import sys
import numpy as np
from loops.game import first_score

for players in map(int, sys.argv[1:]):
    games = np.zeros(1, [("busts", np.int32, (players,)), ("score", np.int32)])
    games["score"] = 100 * players
    print(first_score(games))
"""


@pytest.mark.slow
def test_code_for_two_tables_that_two_processes_compiled_works_in_a_third(club):
    club.write("loops/game.py", LOOPS)

    def scores(*players):
        return subprocess.check_output([sys.executable, "-c", CALLS, *players], text=True).split()

    assert (scores("2"), scores("8")) == (["200"], ["800"])
    assert scores("2", "8") == ["200", "800"]
