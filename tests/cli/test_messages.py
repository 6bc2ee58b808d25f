"""What a message tells people to do must work."""

import re
import shlex
import signal

import pytest

import arena
from tests.club import SHORT, SHORT_FLAG, eventually, stored_batches

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.mark.parametrize("command", ["run tournaments/cup.yaml", "check Buggy", "review Buggy"])
def test_a_replay_hint_opens_the_store_that_was_used(club, command):
    club.bot("Buggy", "assert view.round < 2")
    club.run(bots=["Timid", "Random"])
    club.tournament(bots=["Buggy", "Timid"])
    flags = [] if "run" in command else ["--rules", SHORT_FLAG, "--games", 20]
    words = (*command.split(), *flags, "--store", "my other.db")
    status = 1 if "check" in command else 0
    hints = re.findall(r"arena (replay .*)", club.cli(*words, status=status).output)
    assert hints and all("Buggy" in club.cli(*shlex.split(hint)).stdout for hint in hints)


def test_the_hint_for_a_tournament_elsewhere_names_its_store(club):
    club.bot("Buggy", "assert view.round < 2", file="../other/bots/buggy.py")
    file = club.write("other/cup.yaml", f"bots: [Buggy, Timid]\ngames: 20\nrules: {SHORT_FLAG}")
    assert "--store other/results/arena.db" in club.cli("run", file).stderr


def test_a_bracket_shows_the_rates_that_decided(club):
    bots = {"bot": "Threshold", "sweep": {"points": list(range(250, 650, 50))}}
    file = club.tournament(bots=bots, format="knockout", analysis=True, rank_by="adjusted_win_rate")
    bracket = club.cli("run", file, "--details").stdout.split("The bracket")[1]
    results = club.run(bots=bots, format="knockout", analysis=True, rank_by="adjusted_win_rate")
    assert any(m.winner and m.win_rates[m.bots.index(m.winner)] < 0.5 for m in results.matches)
    assert "without luck" in bracket
    shown = sorted(float(rate) for rate in re.findall(r"([\d.]+)%", bracket))
    decided = sorted(100 * rate for m in results.matches for rate in m.adjusted_win_rates)
    assert shown == pytest.approx(decided, abs=0.051)
    winners = re.findall(r"class=through>.*?([\d.]+)%", results.report.read_text())
    assert len(winners) == 7 and min(map(float, winners)) >= 50


@pytest.mark.slow
def test_an_interrupted_fresh_run_says_how_to_resume(club):
    gate = club.write("wait", "")
    club.bot("Waits", f"while os.path.exists({str(gate)!r}): time.sleep(0.01)", "import os, time")
    file = club.tournament(bots=["Random", "Timid", "Waits"], limits={"move_seconds": 99})
    process = club.start("run", file, "--fresh")
    eventually(lambda: stored_batches(club) == 2)
    process.send_signal(signal.SIGINT)
    assert "Run the same command without --fresh to resume." in process.communicate()[1]
    gate.unlink()
    assert "Resuming run 1" in club.cli("run", file).stderr


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"seed": None}, "the seed is different"),
        ({"games": 4}, "the number of games changed"),
        ({"rules": SHORT | {"entry": 50}}, "the rules changed"),
        ({"limits": {"move_seconds": 2}}, "the limits changed"),
        ({"isolation": "none"}, "the isolation changed"),
        ({"bots": ["Timid", "Random", "Chaser"]}, "Chaser joined"),
    ],
)
@pytest.mark.slow
def test_a_run_says_why_it_reused_less(club, change, reason):
    def said(**keys):
        file = club.tournament(**{"bots": ["Timid", "Random"]} | keys)
        return club.cli("run", file, "--details").stderr

    assert "Since run" not in said() + said()
    played = "2 matches, and reused 1" if "bots" in change else "1 match"
    assert f"played {played}.\nSince run 2, {reason}.\n" in said(**change)


def test_a_run_says_that_a_renamed_bot_has_other_dice(club):
    club.run(bots=[{"bot": "Timid", "name": "Old"}, "Random"], games=2)
    bots = [{"bot": "Timid", "name": "New"}, "Random"]
    said = club.cli("run", club.tournament(bots=bots, games=2, aliases={"Old": "New"})).stderr
    assert "Since run 1, the dice changed for New." in said


def test_a_run_says_that_another_format_has_other_matches(club):
    bots = ["Timid", "Random", "Chaser", "Grandma"]
    club.run(bots=bots, games=2)
    said = club.cli("run", club.tournament(bots=bots, games=2, format="knockout")).stderr
    assert "played 1 match, and reused 2.\nSince run 1, the format changed." in said


@pytest.mark.slow
def test_a_run_names_the_bot_whose_match_cannot_be_reused(club):
    club.bot("Greedy", "if view.round == 1: raise MemoryError")
    club.bot("Buggy", "assert view.round < 2")
    file = club.tournament(bots=["Buggy", "Greedy", "Timid"], games=2)
    club.cli("run", file)
    reason = "played 2 matches, and reused 1.\nSince run 1, Greedy ran out of memory, and such a"
    assert reason in club.cli("run", file).stderr


@pytest.mark.parametrize(
    ("words", "flag", "call", "keyword"),
    [
        ("run tournaments/cup.yaml --games 0", "--games must", {"games": 0}, "games= must"),
        ("run tournaments/cup.yaml --update A", "needs --edition", {"update": "A"}, "s edition="),
        ("run tournaments/cup.yaml --store bots", "--store names", {"store": "bots"}, "store= n"),
        ("run tournaments/cup.yaml --workers 0", "--workers must", {"workers": "x"}, "workers= m"),
        ("duel Timid Random --max-games 0", "--max-games must", {"max_games": 0}, "max_games= m"),
        (
            "duel Timid Random --players 3 --against Timid --against Timid",
            "--players 4",
            {"players": 3, "against": ["Timid", "Timid"]},
            "players=4",
        ),
    ],
)
def test_an_error_names_a_flag_to_a_command_and_a_keyword_to_a_script(
    club, words, flag, call, keyword
):
    file = club.tournament(bots=["Timid", "Random"])
    assert flag in club.cli(*words.split(), status=1 if "store" in call else 2).stderr
    with pytest.raises(arena.ArenaError, match=keyword) as raised:
        if "run" in words:
            arena.run(file, **call)
        else:
            arena.duel("Timid", "Random", **call)
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda file: arena.run(file, store=5), "store= must be a path, not 5"),
        (lambda file: arena.run(file, report=5), "report= must be a path, not 5"),
        (lambda file: arena.run(file, worker=2), "Did you mean 'workers'"),
        (
            lambda file: arena.run(file, bots=[{"top": 2, "of": "tournaments/cup.yaml"}]),
            "no file tournaments/cup.yaml, seen from .*tournaments.$",
        ),
        (lambda file: arena.run(file, rounds=3), "^rounds: .* `format='swiss'`"),
        (lambda file: arena.review("Timid", rules=file, top=-1), "top= cannot be negative"),
        (lambda file: arena.review("Timid", rules=file, top=2.5), "top= must be a whole number"),
    ],
)
def test_a_scripts_wrong_argument_is_refused_before_anything_is_played(club, call, cause):
    with pytest.raises(arena.InputError, match=cause):
        call(club.tournament(bots=["Timid", "Random"]))
    assert not (club.root / "results").exists()


@pytest.mark.slow
def test_a_check_gives_no_time_a_move_for_moves_that_were_dropped(club):
    club.bot("Quick")
    club.bot("Dies", "import os; os._exit(3)")
    assert "ms a move" in club.cli("check", "Quick", "--games", 2).stdout
    assert "ms a move" not in club.cli("check", "Dies", "--games", 8, status=1).stdout


@pytest.mark.slow
def test_danish_names_work_in_an_ascii_locale(club):
    club.bot("Søren", "print('blåbær')", file="søren.py")
    file = club.tournament(bots=["Søren", "Timid"], name="Påske").rename("tournaments/påske.yaml")
    for words in (["run", file, "--edition", "uge-æ"], ["league"], ["check", "bots/søren.py"]):
        process = club.start(*words, env=ASCII, encoding="utf-8")
        out, err = process.communicate()
        assert process.returncode == 0 and "Søren" in out, err
    assert "blåbær" in (club.root / "results/logs/arena-run-1/Søren.log").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_bots_source_is_read_as_python_reads_it(club, encoding):
    club.write("downloads/blåbær.txt", "")
    source = club.bot("Mine", top="open('blåbær.txt')", file="../downloads/mine.py")
    source.write_bytes(f"# coding: {encoding}\n{source.read_text()}".encode(encoding))
    assert "no faults" in club.cli("check", "downloads/mine.py", "--games", 2).stdout
