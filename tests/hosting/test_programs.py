import shutil
import sys

import pytest

from tests.club import REPOSITORY, SHORT_FLAG, needs

TWIN = """
    keep = view.keeps[0]
    wanted = 600 if keep.dice_left >= 4 else 200
    enough = view.would_lead(keep) if view.last_turn else view.total(keep) >= wanted
    return Move(keep, enough and view.can_bank(keep))
"""


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["process", "sandbox", "none"])
def test_the_javascript_example_plays_like_its_python_twin(club, isolation):
    needs("node")
    if isolation == "sandbox":
        needs("bwrap")
    shutil.copytree(REPOSITORY / "examples/javascript", club.root / "bots/jasper")
    club.bot("Twin", TWIN)
    bots = [{"bot": "Jasper", "params": {"points": 200}}, "Twin"]
    results = club.run(bots=bots, isolation=isolation, games=400)
    assert [(row.win_rate, row.faults) for row in results.standings] == [(0.5, 0)] * 2


def test_the_javascript_example_takes_over_like_its_python_twin(club):
    needs("node")
    shutil.copytree(REPOSITORY / "examples/javascript", club.root / "bots/jasper")
    club.bot("Twin", TWIN, members="def take_over(self, offer): return offer.dice_left >= 4")
    bots = [{"bot": "Jasper", "params": {"points": 200}}, "Twin"]
    results = club.run(bots=bots, rules={"target": 4000, "take_over": True}, games=400)
    assert [(row.win_rate, row.faults) for row in results.standings] == [(0.5, 0)] * 2


def program(club, answer, start="pass"):
    source = f"""
        import json, sys
        hello = json.loads(input()); {start}
        print('{{"ready": true}}', flush=True)
        seen = {{}}
        for line in sys.stdin:
            positions = json.loads(line)["positions"]
            moves = [{{"keep": p["keeps"][0]["dice"], "bank": True}} for p in positions]
            {answer}
            print(json.dumps({{"moves": moves}}), flush=True)
    """
    club.write("bots/prog/main.py", source)
    club.write("bots/prog/bot.yaml", f"command: ['{sys.executable}', main.py]")


def test_stray_prints_go_to_the_log_and_game_ids_are_steady(club):
    scores_only_rise = (
        "assert all(seen.setdefault(p['game'], p['score']) <= p['score'] for p in positions)"
    )
    program(
        club,
        f"{scores_only_rise}; print('my moves:', len(seen))",
        start="assert hello['protocol'] == 1",
    )
    result = club.cli("check", "prog", "--games", 20, "--rules", SHORT_FLAG)
    assert "no faults" in result.stdout
    assert "my moves: 10" in next(club.root.glob("results/logs/*/prog.log")).read_text()


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("moves.pop()", "one move for each position"),
        ("moves[0]['keep'] = 99", "keep is 99"),
        ("moves[0] = 'bank'", "a move must look like"),
        ("moves[0]['keep'] = [[1], None]", "a Keep or a list"),
        ("1 / 0", "ZeroDivisionError"),
        ("sum(range(10**12))", "move_seconds"),
        ("hoard = bytes(10**9)", "MemoryError"),
    ],
)
@pytest.mark.slow
def test_a_program_is_held_to_the_same_rules(club, answer, said):
    program(club, answer)
    file = club.tournament(limits={"move_seconds": 0.1, "memory_mb": 300})
    assert said in club.cli("check", "bots/prog", "--games", 2, "--rules", file, status=1).stdout


@pytest.mark.parametrize(
    ("command", "script", "mode", "cause"),
    [
        ("./other", "#!/bin/sh\n", 0o755, "'./other' is not among the bot's files."),
        (".\\play", "#!/bin/sh\n", 0o755, "Write paths with /"),
        ("./play", "#!/bin/sh\n", 0o644, "is not executable. Run `chmod +x`"),
        ("./play", "echo\n", 0o644, "Begin it with a #! line"),
        ("./play", "#!/usr/bin/env sh\r\n", 0o755, "LF line endings"),
        ("./play", "\ufeff#!/bin/sh\n", 0o755, "without a BOM"),
    ],
)
def test_a_script_that_cannot_start_is_left_out_with_the_cause(club, command, script, mode, cause):
    club.write("bots/mine/bot.yaml", f"command: {command}")
    club.write("bots/mine/play", script.encode()).chmod(mode)
    assert cause in club.cli("bots").stderr
