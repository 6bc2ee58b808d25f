"""The real commands, each in a process of its own, with nothing that only Linux has."""

import ctypes
import json
import sys

import pytest

pytestmark = pytest.mark.slow

UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
"""Wine gives the caller's CPU time for any process, so only very large limits are safe there."""
LIMITS = {"game_seconds": 600, "move_seconds": 600 if UNDER_WINE else 5, "load_seconds": 600}
PROGRAM = """
    import json, sys
    input()
    print('{"ready": true}', flush=True)
    for line in sys.stdin:
        moves = [{"keep": 0, "bank": True} for _ in json.loads(line)["positions"]]
        print(json.dumps({"moves": moves}), flush=True)
"""


def arena(club, *words, status=0):
    with club.start(*words, encoding="utf-8") as process:
        output, errors = process.communicate()
    assert process.returncode == status, output + errors
    return output


def test_a_tournament_is_played_stored_and_replayed(club):
    club.bot("Zoë", file="zoe.py")
    club.bot("Broken", "1 / 0")
    club.write("bots/program/my bot.py", PROGRAM)
    club.write("bots/program/bot.yaml", f'command: >-\n  "{sys.executable}" "my bot.py"')
    file = club.tournament(limits=LIMITS, games=2)
    results = json.loads(arena(club, "run", file, "--workers", 2, "--output", "json"))
    assert {row["bot"] for row in results["standings"]} == {"Zoë", "Broken", "program"}
    assert {(f["bot"], f["file"], f["line"]) for f in results["faults"]} == {
        ("Broken", "broken.py", 4)
    }
    assert list(club.root.glob("results/*.html"))
    assert "Broken" in arena(club, "replay", "1.1.1")


def test_check_names_the_line_of_an_endless_loop(club):
    club.bot("Stuck", "sum(__import__('itertools').repeat(0))")
    file = club.tournament(limits=LIMITS | {"move_seconds": 0.3})
    said = arena(club, "check", "bots/stuck.py", "--games", 2, "--rules", file, status=1)
    assert "move_seconds" in said and 'stuck.py", line 4' in said
