"""A plain run loads only the code that it uses."""

import subprocess
import sys

import pytest

RUN = """
import sys
from arena.cli import cli
cli(["run", "--games", "2", "--workers", "1"], standalone_mode=False)
print(*sys.modules)
"""
NOT_NEEDED = (
    *("arena.contest", "arena.course", "arena.site", "arena.stats.grading"),
    *("arena.config.course.reading", "arena.config.course.roster"),
    *("arena.config.course.hand_ins.changing", "arena.config.course.hand_ins.file"),
    *(f"arena.store.{name}" for name in ("browser_games", "drafts", "graded", "ladders")),
    *("arena.store.links", "arena.store.uploads"),
    *("arena.hosting.bubblewrap", "arena.hosting.sandbox", "arena.hosting.wasm"),
    *("arena.hosting.inside.guest", "arena.hosting.inside.notebook", "arena.hosting.spawning"),
    *("flask", "waitress", "wasmtime", "IPython"),
)


def is_within(module, package):
    return module == package or module.startswith(f"{package}.")


@pytest.mark.slow
def test_a_plain_run_imports_nothing_for_intake_grading_the_site_or_another_isolation(club):
    club.bot("Mine")
    club.tournament(bots=["Mine", "Timid"], analysis=True)
    for _ in ("a new store", "an earlier run"):
        printed = subprocess.check_output([sys.executable, "-c", RUN], text=True)
        modules = printed.splitlines()[-1].split()
        assert "arena.game.referee" in modules and (club.root / "results/cup.html").exists()
        for package in NOT_NEEDED:
            assert [module for module in modules if is_within(module, package)] == []
