"""`check` gives the verdict that the tournament would."""

import re

import pytest

from arena import View  # noqa: F401 (Positions are evaluated.)


def left_out(club):
    results = club.run(bots=["folder", "Timid", "Random"], name_by="file", games=2)
    return {each["file"]: each["error"] for each in results.not_loaded}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "top"), [("two.py", "class Two(Bot): decide = One.decide"), ("test_x.py", "")]
)
def test_what_the_tournament_leaves_out_does_not_pass(club, file, top):
    club.bot("One", top=top, file=file)
    reason = left_out(club)[file]
    club.bot("One", top=top, file=f"../downloads/{file}")
    for folder in ("bots", "downloads"):
        words = ("check", f"{folder}/{file}", "--games", 2)
        assert reason in club.cli(*words, "--tournament", "tournaments/cup.yaml", status=2).stderr
        assert "no faults" in club.cli(*words).stdout


def test_a_helper_is_refused_for_a_tournament_and_otherwise_warned_of(club):
    club.bot("One", file="_draft.py")
    words = ("check", "bots/_draft.py", "--games", 2)
    assert "for helpers" in club.cli(*words, "--tournament", club.tournament(), status=2).stderr
    assert "a tournament would leave _draft.py out" in club.cli(*words).stderr


def test_a_file_is_checked_under_the_name_that_it_plays_with(club):
    club.bot("Base", top="class Mine(Base): pass", file="anna.py")
    file = club.tournament(name_by="file")
    said = club.cli("check", "bots/anna.py", "--games", 2, "--tournament", file).stdout
    assert said.startswith("anna: no faults") and said.count("no faults") == 1


@pytest.mark.parametrize(
    "words", ["check cup.yaml", "review cup.yaml", "duel Witness cup.yaml", "play notes.txt"]
)
def test_a_file_that_is_no_bot_is_refused_before_any_code_runs(club, words):
    club.bot("Witness", top=f"open({str(club.root / 'ran')!r}, 'w')")
    club.write("cup.yaml", "isolation: sandbox")
    club.write("notes.txt", "")
    said = club.cli(*words.split(), status=2).stderr
    assert ("--tournament cup.yaml" if "yaml" in words else "not a .py file") in said
    assert not (club.root / "ran").exists()


def test_check_shows_the_traceback_and_the_position(club):
    club.bot("Buggy", "if view.round == 3: [][0]")
    said = club.cli("check", "bots/buggy.py", status=1).stdout
    assert 'File "bots/buggy.py", line 4, in decide' in said and "IndexError" in said
    assert eval(re.search(r"at (View.of.*)", said)[1]).round == 3
    club.write("bots/buggy.py", "\nimport nothing")
    assert "line 1" in club.cli("check", "bots/buggy.py", status=2).stderr


@pytest.mark.slow
def test_check_warns_of_void_stops_and_sure_losses(club):
    club.bot("Hasty", "return Move(view.keeps[0], True)")
    club.bot("Careless")
    club.bot("Never", "return Move(view.keeps[0])")
    assert "never banks" in club.cli("check", "Never", "--games", 20).stdout
    assert "a void stop" in club.cli("check", "Hasty").stdout
    said = club.cli("check", "Careless", "--tournament", club.tournament(players=3)).stdout
    assert "banked a sure loss" in said and "void" not in said and "Threshold, Grandma" in said


def test_check_tries_every_bot_of_a_file(club):
    club.bot("One", top="class Two(One): pass")
    assert club.cli("check", "bots/one.py", "--games", 4).stdout.count("no faults") == 2


def test_check_asks_for_a_missing_parameter_unless_the_file_has_a_bot_that_plays(club):
    needs = "def __init__(self, points): pass"
    club.bot("Needy", members=needs)
    assert "needs a value for points" in club.cli("check", "bots/needy.py", status=2).stderr
    club.bot("Needy", members=needs, top="class Content(Needy):\n    def __init__(self): pass")
    assert club.cli("check", "bots/needy.py", "--games", 2).stdout.startswith("Content: no faults")
