"""Options and output that several commands share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from arena.history.history import History
    from arena.store.store import Store

FILE = click.Path(path_type=Path)


class _Whole(click.ParamType):  # type: ignore[type-arg]
    """A whole number, written in any way that a tournament file allows."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: Any) -> int:
        from arena.parsing import Value

        return Value.of(value, param.opts[0] if param else "number").whole()


WHOLE = _Whole()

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
    type=click.Choice(["process", "sandbox", "none"], case_sensitive=False),
    help="How bots are kept apart. With none, print and breakpoint() work.",
)
store = click.option("--store", type=FILE, help="The results database. Default: results/arena.db.")


def output(*more: str) -> Callable[[Any], Any]:
    choices = click.Choice(["table", "json", *more], case_sensitive=False)
    return click.option("--output", type=choices, default="table", help="How to print it.")


def show(output: str, data: object, text: Callable[[], str]) -> None:
    from msgspec import to_builtins

    click.echo(json.dumps(data, default=to_builtins) if output == "json" else text())


def store_path(path: Path | None) -> Path:
    """What `--store` names, or else the nearest."""
    from arena.store.store import nearest_store

    return path or nearest_store()


def open_store(path: Path | None) -> "Store":
    from arena.store.store import Store

    return Store(store_path(path))


@contextmanager
def open_history(file: Path, store: Path | None) -> Iterator["History"]:
    """The stored runs of a tournament file."""
    from arena.config.attendance import warn_of_unknown_aliases, warn_of_unknown_disqualified
    from arena.config.file import read_tournament
    from arena.config.stored import history_of

    settings = read_tournament(file).settings
    with open_store(store or settings.store_path) as stored:
        history = history_of(settings, stored)
        warn_of_unknown_disqualified(history)
        warn_of_unknown_aliases(history)
        yield history
