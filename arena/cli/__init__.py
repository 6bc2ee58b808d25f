"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import io
import os
import signal
import sys
from bdb import BdbQuit
from collections.abc import Callable
from typing import Any

import click

from arena.arguments import in_a_command
from arena.cli import authors, courses, games, organisers, players, serving, starting
from arena.errors import ArenaError, InputError, Interrupted
from arena.news import News, Progress, listening
from arena.text import printable_lines
from arena.version import __version__

_SECTIONS = {
    "Start": [starting.init, starting.new, starting.bots, organisers.run],
    "Improve a bot": [authors.check, authors.duel, authors.review, authors.tune, games.replay],
    "Play": [players.rules, players.solve, players.advise, games.play],
    "Results": [organisers.report, organisers.league, organisers.runs, organisers.export],
    "Run a course": [
        courses.import_,
        courses.site,
        courses.feedback,
        courses.grades,
        courses.verify,
    ],
    "A live site": [serving.serve, serving.links, serving.submit],
}


class _Arena(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                rows = [
                    (f"{command.name:<8}", command.get_short_help_str(80)) for command in commands
                ]
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and turn every expected failure into a sentence and an exit status.

        A command that can be resumed says how in `ctx.meta["resume"]`.
        """
        try:
            with in_a_command():
                return super().invoke(ctx)
        except (KeyboardInterrupt, BdbQuit, click.Abort):
            status = 130
            message = f"\nInterrupted.{ctx.meta.get('resume', '')}"
        except ArenaError as error:
            status = 2 if isinstance(error, InputError) else 1
            message = f"Error: {error}"
            if isinstance(error, Interrupted):
                message += ctx.meta.get("resume", "")
        except BrokenPipeError:
            raise
        except OSError as error:
            status = 1
            message = f"Error: {error}"
        click.echo(printable_lines(message), err=True)
        raise click.exceptions.Exit(status)


@click.group(
    cls=_Arena,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="arena")
def cli() -> None:
    """Tournaments for bots that play the dice game 10.000."""


def main() -> None:
    # Our own matrices are small, and idle BLAS threads would spin on the bots' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    with listening(_interruptions()):
        cli(prog_name="arena")


def _interruptions() -> Callable[[News], None]:
    """Make SIGTERM act as Ctrl-C, and return a listener that raises either of them again.

    Python drops an exception that a signal raises in a finaliser or in a callback from C.
    """
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def listen(news: News) -> None:
        if received and isinstance(news, Progress):
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    return listen
