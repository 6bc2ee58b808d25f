import os
import subprocess
import sys

import pytest

from tests.club import SHORT, match_between

COIN = "return Move(view.keeps[0], bank={} < 0.4 and view.can_bank(view.keeps[0]))"


def unruly(club):
    club.bot("Global", COIN.format("random.random()"), top="import random")
    club.bot("Late", "import numpy; " + COIN.format("numpy.random.random()"))
    club.bot(
        "Early",
        COIN.format("np.random.random() + BIAS"),
        top="import numpy as np\nBIAS = np.random.random() / 9",
    )
    club.bot(
        "Counts",
        COIN.format("next(CALLS) % 5 / 5"),
        top="import itertools\nCALLS = itertools.count()",
    )
    club.bot("Hashes", COIN.format("hash(str(view.dice)) % 10 / 10"))
    if hasattr(os, "sched_getaffinity"):
        club.bot(
            "Cores",
            COIN.format("random.random() * len(os.sched_getaffinity(0)) % 1"),
            top="import os, random",
        )


@pytest.mark.slow
def test_the_same_bytes_for_any_number_of_workers(club):
    unruly(club)
    keys = {"tables": 6, "fresh": True, "analysis": True}
    one, two, five = (club.run(workers=n, **keys) for n in (1, 2, 5))
    assert one.to_json() == two.to_json() == five.to_json()
    assert all(row.games for row in one.standings)


@pytest.mark.slow
def test_the_same_bytes_in_one_process_for_bots_that_use_their_own_rng(club):
    club.example("moody", "actuary")
    keys = {"bots": ["folder", "Random", "Optimal"], "players": 3}
    assert club.run(**keys).to_json() == club.run(isolation="none", **keys).to_json()


@pytest.mark.slow
def test_the_same_bytes_without_fork(club, remove_fork):
    club.bot("Global", COIN.format("random.random()"), top="import random")
    club.bot("Dies", "if view.dice[:3] == (1, 1, 1) and view.round == 1: import os; os._exit(7)")
    forked = club.run(games=40, analysis=True)
    remove_fork()
    assert club.run(games=40, analysis=True, fresh=True).to_json() == forked.to_json()
    assert forked.faults


def test_a_new_entrant_or_order_changes_no_other_match(club):
    few = club.run(bots=["Random", "Timid"], games=100)
    more = club.run(bots=["Timid", "Chaser", "Random"], games=100, fresh=True)
    assert match_between(few, "Random", "Timid") == match_between(more, "Random", "Timid")


@pytest.mark.parametrize("players", [2, 3, 8])
def test_each_deal_is_played_from_every_seat(club, players):
    """Identical bots must then share the wins exactly."""
    twins = [{"bot": "Timid", "name": f"T{n}"} for n in range(players)]
    results = club.run(bots=twins, players=players, games=25, isolation="none")
    assert results.games == -(-25 // players) * players
    assert {(row.rank, row.wins) for row in results.standings} == {(1, results.standings[0].wins)}


def test_each_game_has_its_own_instance_rng_and_params(club):
    members = """
        def __init__(self, seen):
            assert not seen and (drawn := self.rng.random()) not in DRAWN and LOADS == [1]
            seen.append(1), DRAWN.add(drawn)
        @classmethod
        def load(cls, rules): LOADS.append(1)
    """
    club.bot("Strict", members=members, top="DRAWN, LOADS = set(), []")
    assert not club.run(bots=[{"bot": "Strict", "params": {"seen": []}}, "Timid"]).faults


def test_a_drawn_seed_is_reported_and_repeats_the_run(club):
    first = club.run(bots=["Random", "Timid"], seed=None)
    assert (
        len(first.seed) == 32 and first.seed != club.run(bots=["Random", "Timid"], seed=None).seed
    )
    assert club.run(bots=["Random", "Timid"], seed=first.seed, fresh=True) == first


@pytest.mark.slow
def test_a_script_needs_no_main_guard(club):
    club.example("steady")
    club.tournament(bots=["Steady", "Timid"])
    script = f"""
        import arena, random
        random.seed(1)
        rules = arena.Rules(**{SHORT})
        print(arena.run("tournaments/cup.yaml", games=6, rules=rules).games)
        arena.run("tournaments/cup.yaml", isolation="none", limits={{"move_seconds": 1.125}})
        print(random.random() == random.Random(1).random())
    """
    run = subprocess.run(
        [sys.executable, club.write("go.py", script)], capture_output=True, text=True
    )
    assert run.stdout == "6\nTrue\n", run.stderr


@pytest.mark.slow
def test_print_and_breakpoint_work_without_isolation(club):
    club.bot("Curious", "print('thinking', view.round); breakpoint()")
    process = club.start(
        "run",
        club.tournament(bots=["Curious", "Timid"]),
        "--isolation",
        "none",
        stdin=subprocess.PIPE,
    )
    out, err = process.communicate("p 6 * 7 * view.round\nquit\n")
    assert "thinking 1" in err and "42" in err and process.returncode == 130
    assert not out


def test_breakpoint_in_an_isolated_bot_says_what_it_needs(club):
    club.bot("Curious", "breakpoint()")
    said = club.cli("run", club.tournament(bots=["Curious", "Timid"], games=2)).stderr
    assert "in curious.py, line" in said and "breakpoint() needs --isolation none" in said
    assert "db.py" not in club.cli("check", "Curious", "--games", 2, status=1).stdout


def test_two_players_play_the_games_of_the_first_release(club):
    """The figures are that release's. The order of positions shows in a bot's global `random`."""
    club.bot("Global", COIN.format("random.random()"), top="import random")
    results = club.run(bots=["Global", "builtin"], games=100, analysis=True)
    assert (results.decisions, results.standing("Global").wins) == (65768, 280)
    assert results.standing("Random").adjusted_win_rate == pytest.approx(0.276928, abs=2e-6)
