"""A folder of bots and tournaments, used as a person would use it."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent, indent

import psutil
import pytest
import yaml
from click.testing import CliRunner

import arena
from arena.cli import cli

REPOSITORY = Path(__file__).parents[1]
HOSTILE = Path(__file__).parent / "fixtures" / "hostile"
SHORT = {"target": 2000, "entry": 0, "six_ones": 0}
"""Rules that are quick to play and to solve."""
SHORT_FLAG = "{target: 2000, entry: 0, six_ones: 0}"
SENSIBLY = "return Move(view.keeps[0], bank=view.can_bank(view.keeps[0]))"


class Club:
    def __init__(self, root, workers=2):
        self.root, self.workers = root, workers
        self.usual = {"bots": "folder", "rules": SHORT, "games": 20, "seed": 1, "analysis": False}
        (root / "bots").mkdir(parents=True)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return path

    def bot(self, name, decide="", top="", members="", file=None):
        """A bot that runs `decide` and, unless that returns, plays timidly. `decide` is line 4."""
        body = indent(f"{dedent(decide).strip()}\n{SENSIBLY}", " " * 8)
        source = (
            f"from arena import Bot, Move\nclass {name}(Bot):\n    def decide(self, view):\n"
            f"{body}\n{indent(dedent(members), '    ')}\n{dedent(top)}\n"
        )
        return self.write(f"bots/{file or name.lower() + '.py'}", source)

    def example(self, *names):
        for name in names:
            shutil.copy(REPOSITORY / "bots" / f"{name}.py", self.root / "bots")

    def tournament(self, **keys):
        keys = {key: value for key, value in (self.usual | keys).items() if value is not None}
        return self.write("tournaments/cup.yaml", yaml.safe_dump(keys, allow_unicode=True))

    def run(self, workers=None, fresh=False, edition=None, **keys):
        file = self.tournament(**keys)
        return arena.run(file, workers=workers or self.workers, fresh=fresh, edition=edition)

    def cli(self, *words, status=0, input=None):
        """A command in this process."""
        result = CliRunner().invoke(cli, list(map(str, words)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def start(self, *words, before=(), **options):
        """A command in a process of its own, whose descendants `survivors` can find."""
        env = os.environ | {"ARENA_TEST_CLUB": str(self.root)} | options.pop("env", {})
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [*before, sys.executable, "-m", "arena", *map(str, words)]
        return subprocess.Popen(command, cwd=self.root, env=env, **pipes | options)

    def survivors(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("ARENA_TEST_CLUB") == str(self.root):
                    found.append(process)
        return found


def needs(program):
    """The program's path. Without it the test skips, but in CI it fails."""
    if found := shutil.which(program):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def chromium():
    """The body of a `browser` fixture. Its thread lasts for the fixture's scope."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium-headless-shell") or needs("chromium")  # The shell is quicker.
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


def eventually(condition, seconds=60):
    """A costly condition is tested less often, which leaves the cores to what is awaited."""
    deadline = (looked := time.monotonic()) + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(min(max(9 * (time.monotonic() - looked), 0.01), 0.2))
        looked = time.monotonic()


def has_ended(process):
    try:
        return not process.is_running() or process.status() == "zombie"
    except psutil.NoSuchProcess:
        return True


def match_between(results, *bots):
    """What happened in a match, apart from its place in the schedule."""
    (match,) = [match for match in results.matches if match.bots == tuple(sorted(bots))]
    return match.wins, match.draws, match.faults


def query(club, sql):
    with contextlib.closing(sqlite3.connect(club.root / "results/arena.db")) as db, db:
        return db.execute(sql).fetchall()


def stored_batches(club):
    if not (club.root / "results/arena.db").exists():
        return 0
    try:
        return query(club, "SELECT count(*) FROM batches")[0][0]
    except sqlite3.OperationalError:
        return 0
