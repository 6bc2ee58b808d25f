"""What a submission may use, and how large it may be."""

import pytest

import arena
from arena.config.file import read_tournament
from arena.hosting.inside.closed_book import WITHHELD
from tests.club import REPOSITORY, needs
from tests.contest.course import bot, imported, moodle, notebook, roster

WORDS = "no built-in bot, solver or plugin"
SHORTCUTS = {
    "heir": "from arena.strategies import Optimal\nclass Mine(Optimal): pass",
    "solver": bot(top="import arena\nTABLE = arena.solve(arena.Rules(target=500))"),
    "wrapper": bot(top="import importlib; importlib.import_module('arena.strategies.solved')"),
    "attribute": bot(top="import arena; from arena import strategies"),
    "player": bot(top="from arena import evaluate"),
}
HONEST = bot("sum(c for _, c in view.rules.throws(2)) * 400", "from arena import *")


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["none", "process", "sandbox", "wasm"])
def test_shortcuts_are_refused_in_the_same_words_everywhere(club, isolation):
    needs("bwrap")
    handed_in = {name: {"b.py": code} for name, code in (SHORTCUTS | {"honest": HONEST}).items()}
    handed_in["lazy"] = {"b.py": bot("__import__('arena.strategies') and 1")}
    handed_in["book"] = {
        "b.ipynb": notebook("from arena.strategies import Timid", "class B(Timid): pass")
    }
    club.write("bots/teacher.py", "from arena.strategies import Timid\nclass Teacher(Timid): pass")
    club.write("own.py", "from arena.strategies import Timid\nclass Own(Timid): pass")
    keys = {"closed_book": True, "isolation": isolation, "games": 2}
    file = roster(
        club, *(f"{n},{n}" for n in handed_in), bots=["folder", "../own.py", "Optimal"], **keys
    )
    imported(club, moodle(handed_in))
    results = arena.run(file)
    errors = {each["file"]: each["error"] for each in results.not_loaded}
    assert errors.keys() == {*SHORTCUTS, "book"} and all(WORDS in each for each in errors.values())
    faults = {row.bot: row.faults for row in results.standings}
    assert faults == {"lazy": 8, "honest": 0, "Teacher": 0, "Own": 0, "Optimal": 0}
    assert WORDS in club.cli("replay", results.faults[0]["game"], "--bot", "lazy").stdout
    assert arena.solve(arena.Rules(target=500)) and arena.strategies.Optimal  # All is put back.

    club.write("student/course.yaml", "closed_book: true")
    club.write("student/bots/b.py", SHORTCUTS["heir"])
    said = club.cli("check", "student/bots/b.py", "--tournament", "student/course.yaml", status=2)
    assert errors["heir"].removeprefix("heir/b.py, ") in said.stderr


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["sandbox", "wasm"])
def test_in_a_sandbox_they_are_really_absent(club, isolation):
    needs("bwrap")
    search = """
        import arena, pathlib
        root = pathlib.Path(arena.__file__).parent
        found = [*root.rglob("folk*"), *root.rglob("pairs*"), *root.rglob("tutorial*")]
        found += [c for c in arena.Bot.__subclasses__() if c.__name__ == "Timid"]
        assert not found
    """
    club.bot("Seeker", top=search)
    keys = {"bots": ["folder", "Timid", "Chaser"], "isolation": isolation, "games": 2}
    assert "AssertionError" in club.run(**keys).not_loaded[0]["error"]
    results = club.run(closed_book=True, **keys)
    assert not results.not_loaded and not results.faults


def test_closing_the_book_has_matches_played_again(club):
    club.bot("Lazy", "import arena.strategies")
    keys = {"bots": ["Lazy", "Timid"], "games": 2}
    assert not club.run(**keys).faults and club.run(closed_book=True, **keys).faults


def test_a_final_has_the_book_of_its_course(club):
    club.tournament(closed_book=True)
    final = club.write("tournaments/final.yaml", "bots: [{top: 2, of: cup.yaml}]")
    assert read_tournament(final).settings.closed_book


def test_size_kb_counts_a_submissions_own_files(club):
    handed_in = {
        "Big": {"b.py": bot(), "t.bin": "x" * 2000},
        "Small": {"b.py": bot(top="#" * 1700)},
    }
    club.write("bots/shared.bin", "x" * 9000), club.bot("Teacher", top="#" * 9000)
    file = roster(club, "1,Big", "2,Small", limits={"size_kb": 2}, games=2, isolation="process")
    imported(club, moodle(handed_in))
    (left_out,) = arena.run(file).not_loaded
    assert left_out == {"file": "1", "error": "its files are 3 kB together, and size_kb allows 2"}
    club.write("mine/b.py", bot(top="T = 't.bin'")), club.write("mine/t.bin", "x" * 2000)
    assert (
        left_out["error"] in club.cli("check", "mine/b.py", "--tournament", file, status=2).stderr
    )
    assert "at least 1" in club.cli("run", club.tournament(limits={"size_kb": 0}), status=2).stderr


def test_every_package_is_withheld_but_the_game_and_what_runs_a_bot():
    packages = {path.parent.name for path in (REPOSITORY / "arena").glob("*/__init__.py")}
    assert packages - set(WITHHELD) == {"game", "hosting", "plugins"}
