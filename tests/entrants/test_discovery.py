import json
import os

import pytest

from arena import InputError
from tests.club import SHORT_FLAG

ISOLATIONS = ["process", "none"]


def listing(club, *words):
    found = json.loads(club.cli("bots", *words, "--output", "json").stdout)
    names = [bot["bot"] for bot in found["bots"] if bot["source"] != "built in"]
    return names, {each["file"]: each["error"] for each in found["not_loaded"]}


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_what_counts_as_a_bot(club, isolation):
    club.bot(
        "Plain",
        top="from arena.strategies import Timid\nclass _Draft(Plain): pass\nclass Helper: pass",
    )
    club.bot("Blåbær", file="Søren's bot (1).v2.py")
    club.bot("Hooked", top="def arena_bots(): return [type('Made', (Hooked,), {})]")
    club.bot("Inner", file="team/brain.py")
    club.write("bots/team/__init__.py", "from .brain import Inner")
    for ignored in ("_base.py", "test_plain.py", "conftest.py", ".hidden.py", "tests/x.py"):
        club.bot("Ignored", file=ignored, top="def test_it(): pass")
    club.write("bots/README.md", "Hello")
    assert listing(club, "--isolation", isolation) == (["Blåbær", "Made", "Plain", "Inner"], {})
    assert not club.run(isolation=isolation, games=2).faults


def test_whatever_looks_like_a_submission_is_accounted_for(club):
    files = {
        "syntax.py": ("x = 1\n\nif x\n", "line 3: expected ':'"),
        "raises.py": ("import os\nimport nothing_here\n", "line 2: ModuleNotFoundError"),
        "deep.py": ("import _boom\n", "_boom.py, line 1: ZeroDivisionError"),
        "empty.py": ("", "defines no Bot subclass"),
        "orphan.py": ("class Mine:\n  def decide(self): pass", "must inherit from Bot"),
        "typo.py": (
            "import arena\nclass Mine(arena.Bot):\n  def decid(self): pass",
            "no method called decide",
        ),
        "spy.py": (
            "import arena\n@arena.hookimpl\ndef arena_match_finished(match): pass",
            "only supply bots",
        ),
        "test_hansen.py": ("class Mine:\n  def decide(self): pass", "for tests"),
        "mine.py.txt": ("", "must end in .py"),
        "mine.zip": ("", "unpack"),
        "mine.ipynb": ("", "notebook"),
        "mine.js": ("", "bot.yaml"),
        "loose/bot.py": ("", "needs an __init__.py"),
        "gone/bot.yaml": (
            "command: no-such-program x",
            "line 1: 'no-such-program' is not installed",
        ),
        "odd/bot.yaml": (
            "name: a\ncomand: sh",
            "line 2: Unknown key 'comand'. Did you mean 'command'",
        ),
    }
    club.write("bots/_boom.py", "1 / 0")
    for name, (text, _) in files.items():
        club.write(f"bots/{name}", text)
    (club.root / "bots/dangling.py").symlink_to("nowhere")
    names, errors = listing(club)
    assert names == [] and len(errors) == len(files) + 1
    for name, (_, reason) in files.items():
        assert reason in errors[name.split("/")[0]]


def test_a_broken_file_is_left_out_unless_the_tournament_names_it(club):
    club.write("bots/broken.py", "class Mended(Bot):\n\n    oops(")
    results = club.run(bots=["folder", "Timid", "Grandma"], exclude=["broken"])
    assert results.not_loaded == ({"file": "broken.py", "error": "line 3: '(' was never closed"},)
    assert (
        "Left out: broken.py: line 3"
        in club.cli("run", "tournaments/cup.yaml", "--strict", status=1).stderr
    )
    for name in ("Mended", "broken"):
        result = club.cli("run", club.tournament(bots=[name, "Timid", "Grandma"]), status=2)
        assert "broken.py did not load: line 3" in result.stderr and not result.stdout


def test_the_referee_never_imports_a_bot(club):
    club.bot("Witness", top=f"import os\nopen({str(club.root)!r} + f'/pid-{{os.getpid()}}', 'w')")
    club.cli("bots")
    club.run(bots=["Witness", "Timid"])
    club.cli("check", "Witness", "--games", 2)
    assert list(club.root.glob("pid-*")) and not (club.root / f"pid-{os.getpid()}").exists()


@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_helpers_data_and_siblings_can_be_imported_and_shadow_nothing(club, isolation):
    club.write("bots/_tools.py", "ANSWER = 42")
    club.write("bots/numbers.txt", "7")
    club.bot("Parent")
    club.bot(
        "Shadow", "import random, colorsys; random.random(); colorsys.ONE_THIRD", file="random.py"
    )
    club.bot("Hue", file="colorsys.py")
    imports = (
        "import _tools\nfrom . import _tools as b\nfrom bots._tools import ANSWER\nimport parent"
    )
    club.bot("Child", "assert open('numbers.txt').read() == '7' and ANSWER == 42", top=imports)
    results = club.run(isolation=isolation, games=2)
    assert (len(results.standings), results.faults, results.not_loaded) == (4, (), ())


def test_bots_that_share_a_name_all_play(club):
    club.bot("MyBot", file="team_a.py")
    club.bot("Mybot", file="team_b.py")
    club.bot("Timid", file="mine.py")
    results = club.run(bots=["mybot", "timid", "MINE.timid"], games=2)
    names = {row.bot for row in results.standings}
    assert names == {"team_a.MyBot", "team_b.Mybot", "Timid", "mine.Timid"}
    with pytest.raises(InputError, match=r"can mean team_a\.MyBot or team_b\.Mybot"):
        club.run(bots=[{"bot": "MyBot", "name": "Which"}])


def test_name_by_file(club):
    club.bot("MyBot", file="anna.py")
    club.bot("Base", top="class MyBot(Base): pass", file="bo/__init__.py")
    club.bot("Base", top="class One(Base): pass\nclass Two(Base): pass", file="carl.py")
    names, errors = listing(club, club.tournament(name_by="file"))
    assert names == ["anna", "bo"] and "One and Two" in errors["carl.py"]


def test_a_bot_that_needs_params_is_left_out_of_a_group(club):
    club.bot("Needy", members="def __init__(self, points): pass")
    assert listing(club, club.tournament())[1] == {"needy.py": "Needy needs a value for points"}
    given = club.tournament(bots=["folder", {"bot": "Needy", "params": {"points": 5}}])
    assert listing(club, given) == (["Needy(points=5)"], {})


def test_a_file_elsewhere_brings_only_what_it_names(club):
    club.write("downloads/_tools.py", "TABLE = open('table.txt').read()")
    for name in ("table.txt", "films/holiday.mp4", "_other.py"):
        club.write(f"downloads/{name}", "")
    looks = "assert sorted(os.listdir()) == ['_tools.py', 'mine.py', 'table.txt']"
    club.bot("Mine", looks, top="import os, _tools", file="../downloads/mine.py")
    assert "no faults" in club.cli("check", "downloads/mine.py", "--games", 2).stdout


def test_files_that_were_not_invited_do_not_matter(club):
    club.write("bots/broken.py", f"open({str(club.root / 'ran')!r}, 'w'); 1 / 0")
    club.cli("duel", "Timid", "Random", "--isolation", "none", "--rules", SHORT_FLAG)
    assert not (club.root / "ran").exists()
    club.cli("run", club.tournament(bots=["Timid", "Random"]), "--strict")


def test_a_file_elsewhere_gets_its_helpers_whatever_its_suffix_looks_like(club):
    club.write("downloads/_tools.py", "")
    club.bot("Loud", top="import _tools", file="../downloads/loud.PY")
    assert "no faults" in club.cli("check", "downloads/loud.PY", "--games", 2).stdout


def test_a_folder_with_an_empty_init_is_told_what_to_put_there(club):
    club.bot("MyBot", file="dora/bot.py")
    club.write("bots/dora/__init__.py", "")
    advice = club.cli("bots").stderr.split("`")[1]
    club.write("bots/dora/__init__.py", advice)
    assert "MyBot" in club.cli("bots").stdout
