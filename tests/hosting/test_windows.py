"""What Windows does differently, imitated on Linux."""

import io
import os
import sys
from pathlib import Path

import pytest

from arena.entrants import programs
from arena.hosting.channel import Channel
from arena.hosting.folders import Folders
from arena.hosting.inside import program_names
from arena.hosting.inside.tracebacks import dumped_frames
from arena.hosting.process import Ending
from arena.hosting.snapshot import Snapshot
from tests.test_smoke import PROGRAM

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it imitates Windows on Linux")


@pytest.fixture
def windows(monkeypatch):
    for module in (programs, program_names):
        monkeypatch.setattr(module, "WINDOWS", True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('node "my bot.js"', ["node", "my bot.js"]),
        ("sh -c 'cc *.c'", ["sh", "-c", "cc *.c"]),
        (r'.\bin\bot.exe --name="a b" #1', [r".\bin\bot.exe", "--name=a b", "#1"]),
        (r'"\\srv\my tools\node" bot.js', [r"\\srv\my tools\node", "bot.js"]),
    ],
)
def test_quotes_go_and_backslashes_stay(windows, line, words):
    assert programs._split(line) == words


def test_elsewhere_a_backslash_escapes():
    assert programs._split(r"node my\ bot.js #1") == ["node", "my bot.js", "#1"]


@pytest.mark.parametrize(
    ("word", "file"),
    [
        *((word, "own/bot.exe") for word in ("bot", "bot.exe", "./bot", r".\bot.exe")),
        (r"bin\start", "own/bin/start.cmd"),
        ("npx", "tools/npx.cmd"),
        ("./npx", None),
        ("./bot.js", None),
        ("stray", None),
    ],
)
def test_a_program_is_looked_for_in_its_folder_and_then_on_the_path(
    club, windows, monkeypatch, word, file
):
    own = {"own/bot.exe": "", "own/bot.js": "", "own/bin/start.cmd": ""}
    for name in (*own, "tools/bot.exe", "tools/npx", "tools/npx.cmd", "stray.exe"):
        club.write(name, "")
    monkeypatch.setenv("PATH", str(club.root / "tools"))
    found = program_names.find_program(word, str(club.root / "own"))
    assert found == (str(club.root / file) if file else word)
    assert programs._can_run_on_windows(word, "own", own) == bool(file)


@pytest.mark.slow
def test_a_program_is_built_and_played_under_windows_names(club, windows, remove_fork):
    remove_fork()
    imitation = "from arena.hosting.inside import program_names as s; s.WINDOWS = True"
    site = club.root / "site/sitecustomize.py"
    site.write_text(f"{site.read_text()}\n{imitation}")
    club.write("bots/own/main.py", PROGRAM)
    club.write("bots/own/start", f"#!/bin/sh\nexec '{sys.executable}' main.py").chmod(0o755)
    club.write("bots/own/make.bat", '#!/bin/sh\ncp start "$1.exe"').chmod(0o755)
    club.write("bots/own/bot.yaml", 'build: make "my bot"\ncommand: .\\"my bot"')
    results = club.run(bots=["own", "Timid"], games=2, workers=1)
    assert len(results.standings) == 2 and not results.faults


@pytest.mark.slow
def test_without_fork_a_timeout_names_its_line(club, remove_fork):
    remove_fork()
    club.bot("Stuck", "sum(__import__('itertools').repeat(0))")
    results = club.run(bots=["Stuck", "Timid"], games=2, workers=1, limits={"move_seconds": 0.1})
    assert {(f["kind"], f["file"], f["line"]) for f in results.faults} == {
        ("timeout", "stuck.py", 4)
    }


@pytest.mark.parametrize(("first", "line"), [("Thread", 4), ("Current thread", 9)])
def test_of_all_threads_the_one_at_fault_is_shown(monkeypatch, first, line):
    dump = rf"""Fatal Python error: Aborted

{first} 0x0002 (most recent call first):
  File "C:\xe123\Zo\xeb\bots\xbean.py", line 9 in work

Thread 0x0001 (most recent call first):
  File "C:\xe123\Zo\xeb\bots\xbean.py", line 4 in work
"""
    with monkeypatch.context() as patch:
        patch.setattr(os, "sep", "\\")
        frames = dumped_frames(dump, r"C:\xe123\Zoë\bots")
    assert frames == [(r"C:\xe123\Zoë\bots\xbean.py", line, "work")]


def test_a_crash_is_named():
    fault = Channel.__new__(Channel)._death(Ending(0xC0000005))
    assert (fault.kind, fault.message) == ("crash", "its process died of an access violation")


def test_a_file_that_cannot_be_removed_does_not_stop_the_run(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "It is being used by another process")

    snapshot = Snapshot(tmp_path)
    file_hash = snapshot.add_file(io.BytesIO(), runnable=True)
    folders = Folders(snapshot, 10**6)
    first, second = (snapshot.add_manifest({name: file_hash}) for name in ("a.exe", "b.exe"))
    folders.give_back(folders.take(first))
    monkeypatch.setattr(Path, "unlink", refuse)
    assert [file.name for file in folders.take(second).path.iterdir()] == ["b.exe"]
