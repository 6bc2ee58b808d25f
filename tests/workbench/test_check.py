"""`check` gives the verdict that the tournament would."""

import pytest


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
    club.write("cup.yaml", "isolation: sandbox"), club.write("notes.txt", "")
    said = club.cli(*words.split(), status=2).stderr
    assert ("--tournament cup.yaml" if "yaml" in words else "not a .py file") in said
    assert not (club.root / "ran").exists()
