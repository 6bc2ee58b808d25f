"""The wrong code is never entered."""

import re
import shlex
from pathlib import Path

import pytest

import arena
from arena.contest.intake.main_file import EXAMPLES, example_hash
from arena.contest.intake.submission import files_at
from tests.club import REPOSITORY
from tests.contest.course import bot, imported, notebook, roster, rows_of, tarred, zipped

EXAMPLE = (REPOSITORY / "bots/steady.py").read_text()
READS = bot("int(open({!r}).read())")
UUID = "0a1b2c3d-0a1b-4a1b-8a1b-0a1b2c3d4e5f"
SPARRING = "from my_bot import MyBot\n" + bot(50, name="Sparring")
HEIR = "from my_bot import MyBot\nclass Sparring(MyBot): pass"


@pytest.fixture
def file(club):
    club.write("bots/reference.py", bot(400, name="Reference"))
    return roster(club, "4101,Ann Alder", isolation="none")


def from_canvas(files, first=9000):
    return zipped(
        {f"alderann_4101_{first + at}_{n}": each for at, (n, each) in enumerate(files.items())}
    )


def banks_at_400(file):
    results = arena.run(file, report=False, store=False)
    return results.matches[0].win_rates == (0.5, 0.5) and not results.faults


def windows_zip(files):
    data = zipped({name.replace("ø", "#"): text for name, text in files.items()})
    return data.replace(b"hj#lp.py", "hjølp.py".encode("cp850"))


@pytest.mark.parametrize(
    ("files", "plays"),
    [
        ({"a.zip": zipped({"example.py": EXAMPLE, "src/my_bot.py": bot()})}, "src/my_bot.py"),
        ({"a.zip": zipped({"b.py": bot(), "Old/b.py": bot(50), "tests/a.py": bot(50)})}, "b.py"),
        ({"bot.py": bot(), "policy.py": "class Policy:\n    def decide(self): pass"}, "bot.py"),
        (
            {"bot.py": bot(), "run.py": "if __name__ == '__main__':\n    class A(Bot): decide = 1"},
            "bot.py",
        ),
        (
            {
                "bot.py": bot(50),
                "w.json": "50",
                "bot-1.py": READS.format("w.json"),
                "w-1.json": "400",
            },
            "bot.py",
        ),
        ({"bot-1.py": READS.format("limits.v2.json"), "limits-1.v2.json": "400"}, "bot.py"),
        ({"bot-3.py": bot("utils.N", "import utils"), f"utils-{UUID}.py": "N = 400"}, "bot.py"),
        ({"bot.py": READS.format("w-1.txt"), "w-1.txt": "400", "w-2.txt": "50"}, "bot.py"),
        ({"HOMEWORK1.py": bot()}, "HOMEWORK1.py"),
        ({"work-1.tar.gz": tarred({"./bot.py": bot()})}, "bot.py"),
        ({"work.tar.xz": tarred({"work/bot.py": bot()}, "xz")}, "bot.py"),
        (
            {
                "a.zip": windows_zip(
                    {"bot.py": bot("hjølp.N", "import hjølp"), "hjølp.py": "N = 400"}
                )
            },
            "bot.py",
        ),
        ({"n.ipynb": notebook(f"%%writefile mine.py\n{bot()}", "%run mine.py")}, "mine.py"),
    ],
)
def test_it_plays_and_the_output_says_what(club, file, files, plays):
    receipt = imported(club, from_canvas(files))["4101"]
    assert (receipt["status"], receipt["plays"]) == ("new", f"MyBot in {plays}")
    assert banks_at_400(file)


@pytest.mark.parametrize(
    ("files", "right"),
    [
        ({"my_bot.py": bot(), "train.py": SPARRING}, "my_bot.py"),
        ({"my_bot.py": bot(), "train.py": HEIR}, "my_bot.py"),
        (
            {"a.zip": zipped({"example.py": EXAMPLE + "# Mine", "src/my_bot.py": bot()})},
            "src/my_bot.py",
        ),
        ({"strategy-1.py": bot(), "strategy-2.py": bot(50)}, "strategy-1.py"),
        ({"strategy.py": bot(), "strategy-2.py": bot(50)}, "strategy.py"),
        ({"b.ipynb": notebook(bot()), "b.py": bot(50)}, "b.ipynb"),
        ({"b.ipynb": notebook(f"%%writefile b.py\n{bot()}"), "b.py": bot(50)}, "b.ipynb:b.py"),
        ({"mine.py": bot(), "broken.py": bot("(")}, "mine.py"),
        ({"bot-2.py": READS.format("w.txt"), "w-2.txt": "400", "w-3.txt": "50"}, "bot-2.py"),
        ({"a.zip": zipped({"c/bot.yaml": "command: ./a", "py/b.py": bot()})}, "py/b.py"),
    ],
)
def test_it_is_held_until_the_printed_flag_is_given(club, file, files, right):
    receipt = imported(club, from_canvas(files))["4101"]
    assert receipt["status"] == "held" and not Path("bots/4101").exists()
    assert f"--main {shlex.quote(f'4101={right}')}" in receipt["remarks"][0]
    arena.run(file, bots=["Reference", "Timid"], edition="1")
    assert rows_of(club, "grades", file)[0]["reason"].startswith("held for the organiser's")
    assert imported(club, from_canvas(files), "--main", f"4101={right}")["4101"]["status"] == "new"
    assert banks_at_400(file)
    assert imported(club, from_canvas(files, 9500))["4101"]["status"] == "unchanged"


def test_the_choice_lasts_through_renumbering_and_ends_with_its_file(club, file):
    imported(club, from_canvas({"a.py": bot(50), "b.py": bot(60)}), "--main", "4101=b.py")
    imported(club, from_canvas({"a-1.py": bot(50), "b.py": bot(60), "b-1.py": bot()}))
    assert banks_at_400(file)
    imported(club, from_canvas({"c.py": bot(70)}))
    receipt = imported(club, from_canvas({"a.py": bot(50), "b.py": bot(60)}, 9500))["4101"]
    assert (receipt["status"], receipt["plays"]) == ("held", "MyBot in c.py")


def test_a_broken_bot_is_not_swapped_for_the_example(club, file):
    for mine in (bot("("), bot().replace("(Bot)", ""), bot().replace("decide", "decde")):
        receipt = imported(club, from_canvas({"example.py": EXAMPLE, "mine.py": mine}))["4101"]
        assert receipt["plays"].endswith("in mine.py")


def test_every_example_that_ships_is_known():
    files = [*REPOSITORY.glob("bots/*.py"), *REPOSITORY.glob("examples/*.py")]
    files += [
        REPOSITORY / "arena/entrants/first_bot.py.txt",
        *REPOSITORY.glob("examples/*/*/__init__.py"),
    ]
    manual = (REPOSITORY / "docs/tutorial.md").read_text() + (REPOSITORY / "README.md").read_text()
    texts = [each.read_text() for each in files] + re.findall(
        r"(?s)```python[^\n]*\n(.*?)```", manual
    )
    assert {example_hash(text.replace("\n", "\r\n").encode()) for text in texts} <= EXAMPLES


def test_the_feedback_says_what_played(club, file):
    imported(club, from_canvas({"Mine.ipynb": notebook("import coursegrader", bot())}))
    arena.run(file)
    club.cli("feedback", file, "--to", "out")
    page = Path("out/4101.html").read_text()
    assert (
        "MyBot in Mine.ipynb" in page and "Mine.ipynb, cell 1, line 1: ModuleNotFoundError" in page
    )


def test_a_file_brings_only_what_its_code_imports_or_names(club):
    top = '"""notes"""\n# secret.txt\nimport utils, colorsys\n"old_bot.py"\nW = "data/w.txt"'
    club.write("my_bot.py", '"""Like old_bot.py, see my notes."""\n' + bot(top=top))
    club.write("utils.py", "import more")
    others = "notes/diary.txt", "old_bot.py", "secret.txt", "data/other.txt", "colorsys/a.txt"
    for name in (*others, "data/w.txt", "more.py", "colorsys.py"):
        club.write(name, "")
    files, main = files_at(club.root / "my_bot.py")
    assert {str(each.path) for each in files} == {
        main,
        "utils.py",
        "more.py",
        "colorsys.py",
        "data/w.txt",
    }
    (
        club.write("a.ipynb", notebook("%run B.ipynb", "!cat secret.txt")),
        club.write("B.ipynb", notebook("import more")),
    )
    assert [str(each.path) for each in files_at(club.root / "a.ipynb")[0]] == [
        "a.ipynb",
        "B.ipynb",
        "more.py",
    ]


def test_a_word_brings_no_folder_and_an_import_no_package(club):
    top = 'from pkg.u import N\nSTATS = {"notes": 0}\nW = Path("data") / "w.txt", "models/"'
    (
        club.write("my_bot.py", bot(top=top)),
        club.write("pkg/u.py", "from . import v\nN = open('n.txt')"),
    )
    wanted = "data/w.txt", "models/a.npy", "pkg/__init__.py", "pkg/v.py", "pkg/n.txt"
    for name in (*wanted, "notes/diary.txt", "pkg/private.py", "data/other.txt"):
        club.write(name, "")
    files, main = files_at(club.root / "my_bot.py")
    assert {str(each.path) for each in files} == {main, "pkg/u.py", *wanted}


@pytest.mark.parametrize("name", ["b.py", "b.ipynb"])
def test_one_of_two_bots_in_a_file_can_be_chosen(club, file, name):
    code = bot(50, name="Baseline") + bot()
    download = from_canvas(
        {name: notebook(code) if name == "b.ipynb" else code, "a_test.py": bot()}
    )
    passed, choose = imported(club, download)["4101"]["remarks"]
    assert passed == "passed over: a_test.py" and choose.endswith(f"--main 4101={name}:MyBot")
    assert (
        imported(club, download, "--main", f"4101={name}:MyBot")["4101"]["plays"]
        == f"MyBot in {name}"
    )
    assert banks_at_400(file) and imported(club, download)["4101"]["plays"] == f"MyBot in {name}"
