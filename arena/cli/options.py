"""Options and output that several commands share."""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.news import note

if TYPE_CHECKING:
    from arena.config.settings import Settings
    from arena.course.history import History
    from arena.store.store import Store

FILE = click.Path(path_type=Path)


class _Whole(click.ParamType):  # type: ignore[type-arg]
    """A whole number, written in any way that a tournament file allows."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: Any) -> int:
        from arena.config.parsing import Value

        return Value.of(value, param.opts[0] if param else "number").whole()


WHOLE = _Whole()


def _the_tournament(_context: object, _parameter: object, file: Path | None) -> Path:
    """Return the file that was named, or else the only tournament here, and then say which."""
    if file is None:
        from arena.config.file import only_tournament

        file = only_tournament()
        note(f"The tournament is {file}.")
    return file


tournament = click.argument("file", type=FILE, required=False, callback=_the_tournament)
rules = click.option(
    "--rules",
    "--tournament",
    "setting",
    metavar="PRESET|FILE",
    help="A preset, a tournament file (its rules, limits and bots), or {preset: ..., entry: ...}.",
)
players = click.option(
    "--players", metavar="NUMBER", help="At the table, 2 to 8. Default: 2, or the tournament's."
)
against = click.option(
    "--against",
    multiple=True,
    metavar="BOT",
    help="For the other seats; repeatable. Default: Optimal.",
)
seed = click.option("--seed", help="Any number or text. The same seed gives the same dice.")
workers = click.option("--workers", type=WHOLE, help="Batches played at once. Default: all cores.")
isolation = click.option(
    "--isolation",
    type=click.Choice(["process", "sandbox", "wasm", "none"], case_sensitive=False),
    help="How bots are kept apart. Default: a sandbox for other people's code. "
    "With none, breakpoint() works.",
)
store = click.option("--store", type=FILE, help="The results database. Default: results/arena.db.")


def output(*more: str) -> Callable[[Any], Any]:
    """Return an `--output` option that offers `table`, `json` and these further forms."""
    choices = click.Choice(["table", "json", *more], case_sensitive=False)
    return click.option("--output", type=choices, default="table", help="How to print it.")


def show(output: str, data: object, text: Callable[[], str]) -> None:
    """Print the data as JSON if that was asked for, and otherwise print what `text` returns."""
    from msgspec import to_builtins

    click.echo(json.dumps(data, default=to_builtins) if output == "json" else text())


sheet = click.option("--to", "path", type=FILE, help="A CSV file to write, in place of printing.")


def show_sheet(
    text: str | bytes, path: Path | None, settings: "Settings", read: Path | None = None
) -> None:
    """Write a CSV sheet to `path`, or else print it. `read` is the sheet that it was made from.

    Excel needs a byte-order mark before UTF-8. A file gets one, but a script's pipe does not.
    """
    from arena.contest.results.folders import write_sheet

    if isinstance(text, str):
        goes_to_a_file = path is not None or _prints_to_an_empty_file()
        if goes_to_a_file and not text.isascii():
            text = "\ufeff" + text
        text += "\n"
    if path:
        content = text if isinstance(text, bytes) else text.encode(errors="replace")
        write_sheet(path, content, settings, read)
        note(f"Wrote {path}")
    else:
        click.echo(text, nl=False)


def _prints_to_an_empty_file() -> bool:
    """Whether standard output has been redirected to a file that has nothing in it yet."""
    try:
        status = os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size == 0


def named_or_organisers_file(file: Path | None) -> Path | None:
    """Return the file that was named, or else the course's or the club's, if there is one here.

    It serves commands that work without a file, but would then pass over its roster and its terms.
    """
    from arena.config.file import organisers_file

    if file is None:
        file = organisers_file()
        if file:
            note(f"The tournament is {file}.")
    return file


def store_path(path: Path | None) -> Path:
    """Return the path that `--store` names, or else that of the nearest store."""
    from arena.store.store import nearest_store

    return path or nearest_store()


def open_store(path: Path | None, write: bool = False) -> "Store":
    from arena.store.store import Store

    return Store(store_path(path), write=write)


@contextmanager
def open_history(file: Path, store: Path | None, grades: bool = False) -> Iterator["History"]:
    """Yield the history of a tournament file, which holds its stored runs.

    A command that `grades` adds to the store, and creates the usual one if nothing has been played.
    """
    from arena.config.file import read_tournament
    from arena.course.opening import history_of, refuse_unclear_disqualified, warn_of_unknown_names
    from arena.history.file_seasons import tell_of_left_seasons
    from arena.store.store import Store

    settings = read_tournament(file).settings
    write = grades and bool(settings.course.grading)
    with Store(store or settings.store_path, create=write and not store, write=write) as stored:
        history = history_of(settings, stored)
        if history.season is None:
            tell_of_left_seasons(settings, stored)
        refuse_unclear_disqualified(history)
        warn_of_unknown_names(history)
        yield history
