"""A program with a `build` is built before it plays."""

import re
import shutil

import pytest

from tests.club import REPOSITORY, needs

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def cecil(club, monkeypatch):
    needs("cc")
    monkeypatch.setenv("ARENA_CACHE_DIR", str(club.root.parent / "cache"))
    shutil.copytree(REPOSITORY / "examples/c", club.root / "bots/c")


@pytest.mark.parametrize("isolation", ["process", "sandbox"])
def test_a_bot_in_c_is_built_and_plays(club, isolation):
    needs("bwrap")
    results = club.run(bots=["Cecil", "Threshold"], isolation=isolation, games=100)
    assert not results.faults and results.standing("Cecil").win_rate == 0.5
    assert sorted(path.name for path in club.root.glob("bots/c/*")) == ["bot.c", "bot.yaml"]


@pytest.mark.parametrize(("isolation", "builds"), [("process", "built\n" * 2), ("sandbox", "")])
def test_it_is_built_once_for_each_version_under_the_isolation(club, isolation, builds):
    needs("bwrap")
    marks = club.write("marks", "")
    steps = f"echo built >> {marks}; date +%N > stamp; cc -o bot bot.c"
    club.write("bots/c/bot.yaml", f"command: ./bot\nbuild: [sh, -c, '{steps}']")
    runs = [club.run(bots=["c", "Timid"], isolation=isolation) for _ in range(2)]
    club.write("bots/c/notes.h", "")
    runs.append(club.run(bots=["c", "Timid"], isolation=isolation))
    assert [run.reused for run in runs] == [0, 1, 0] and marks.read_text() == builds


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        ("cc -o bot missing.c", "its build failed with status 1: .*missing.c"),
        ("no-such-compiler", "status 127: no-such-compiler: No such file"),
        ("sh -c 'while :; do :; done'", r"its build computed for more than 1 s \(load_seconds\)"),
        ("cc -c bot.c && cc bot.o", "not given to a shell"),
        ("true", "'./bot' is not among the bot's files"),
    ],
)
def test_a_failed_build_is_left_out_like_a_failed_import(club, build, cause):
    club.write("bots/c/bot.yaml", f"command: ./bot\nbuild: {build}")
    results = club.run(bots=["folder", "Timid", "Random"], limits={"load_seconds": 1})
    assert re.search(cause, results.not_loaded[0]["error"]) and len(results.standings) == 2
