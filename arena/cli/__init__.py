"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import gc
import io
import os
import signal
import sys
from bdb import BdbQuit
from typing import Any

import click

import arena
from arena.cli import authors, odds, organisers, starting, watching
from arena.errors import ArenaError, InputError
from arena.text import printable_lines

_SECTIONS = {
    "Start": [starting.init, starting.new, starting.bots, organisers.run],
    "Improve a bot": [authors.check, authors.duel, authors.review, watching.replay],
    "Play": [odds.rules, odds.solve, odds.advise, watching.play],
    "Results": [organisers.report, organisers.league, organisers.runs, organisers.export],
}


class _Arena(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<7}", c.get_short_help_str(80)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        """Every expected failure ends here, as a sentence and an exit status."""
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, BdbQuit, click.Abort):
            resume = " Run the same command to resume." if ctx.invoked_subcommand == "run" else ""
            status, message = 130, f"\nInterrupted.{resume}"
        except ArenaError as error:
            status, message = 2 if isinstance(error, InputError) else 1, f"Error: {error}"
        except BrokenPipeError:
            raise
        except OSError as error:
            status, message = 1, f"Error: {error}"
        click.echo(printable_lines(message), err=True)
        raise click.exceptions.Exit(status)


@click.group(
    cls=_Arena,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(arena.__version__, prog_name="arena")
def cli() -> None:
    """Tournaments for bots that play the dice game 10.000."""


def main() -> None:
    # Our own matrices are small, and idle BLAS threads would spin on the bots' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    gc.set_threshold(50_000)  # Importing Numba makes many objects and no garbage.
    try:
        cli(prog_name="arena")
    finally:
        gc.freeze()  # Nor need they be searched once more on the way out.
