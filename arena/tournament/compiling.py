"""On the very first run, a second process compiles the game while this one solves it."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from arena import strategies
from arena.config.settings import Settings
from arena.entrants.discovery import installed_bot
from arena.game import play
from arena.game.compiled import is_on_disk
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.hosting.launchers import open_launcher
from arena.hosting.process import python_command
from arena.solver.cache import is_cached
from arena.tournament.worker import Worker


@contextmanager
def compiling_meanwhile(settings: Settings) -> Iterator[None]:
    """Have a second process compile the game while the block runs, and then wait for it.

    If that process fails, this one compiles the game later.
    """
    if settings.worker_count == 1 or is_cached(settings.rules) or is_on_disk(play.answer):
        yield
        return
    rules_and_players = json.dumps([asdict(settings.rules), settings.players])
    command = [*python_command("tournament.compiling"), rules_and_players]
    nothing = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing) as process:
        try:
            yield
            process.wait()
        finally:
            process.kill()


def main() -> None:
    """Compile the game, by playing a deal with each built-in bot that needs no solution."""
    options, players = json.loads(sys.argv[-1])
    bots = [installed_bot(getattr(strategies, name)) for name in strategies.__all__]
    with open_launcher(Rules(**options), Limits(), Isolation.NONE) as launcher:
        unsolved = [bot for bot in bots if not bot.info.needs_solution]
        Worker(launcher, analysis=False, reviewed=None).warm_up(unsolved, players)
