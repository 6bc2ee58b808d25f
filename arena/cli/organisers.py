"""Commands for playing tournaments and for their stored results."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import InputError
from arena.news import News, listening, note
from arena.text import listed, shorten

if TYPE_CHECKING:
    from arena.history.view import GamesView
    from arena.store.models import Run

_FILE_KEYS = ("games", "seed", "isolation")
"""These flags of `arena run` replace the tournament file's keys of the same names."""

_ExportPart = tuple[list[str], Iterable[Any]]
"""An export is printed in parts, each of which has the columns' names and some rows."""


@click.command()
@options.tournament
@click.option("--games", help="Games in each match.", metavar="NUMBER")
@options.seed
@options.workers
@options.isolation
@options.output("csv", "markdown")
@options.store
@click.option("--report", type=options.FILE, help="The page. Default: results/<file's stem>.html.")
@click.option("--edition", metavar="NAME", help="Count this run for the season, under this name.")
@click.option(
    "--update",
    multiple=True,
    metavar="BOT",
    help="Play the --edition as it was, but with this entrant's current code; or `all`.",
)
@click.option("--fresh", is_flag=True, help="Reuse no match, and resume no run.")
@click.option("--strict", is_flag=True, help="Exit with 1 if a bot misbehaved or did not load.")
@click.option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")
@click.option("--watch", is_flag=True, help="Play again whenever the file or a bot is saved.")
@click.option("--details", is_flag=True, help="The full table, head to head, and times.")
def run(file: Path, output: str, strict: bool, watch: bool, **flags: Any) -> None:
    """Play a tournament file and print the standings.

    Without FILE, it is the only one here or in tournaments/.
    """
    from arena.api.running import RunRequest, play_file
    from arena.report import brief, standings
    from arena.tournament.news import RunFinished

    def show(news: News) -> None:
        if isinstance(news, RunFinished):
            context.meta.pop("resume", None)
            if output == "table" and not request.details:
                click.echo(brief.as_table(news.results))
            else:
                click.echo(standings.OUTPUTS[output](news.results))

    given = {flag: value for flag, value in flags.items() if value is not None}
    file_keys = {flag: value for flag, value in given.items() if flag in _FILE_KEYS}
    other_flags = {flag: value for flag, value in given.items() if flag not in _FILE_KEYS}
    request = RunRequest(file, file_keys, **other_flags)
    context = click.get_current_context()
    with listening(show):
        if watch:
            from arena.api import watching

            if request.edition or request.update or strict:
                raise InputError("--watch cannot go with --edition, --update or --strict.")
            watching.watch(request)
        without = " without --fresh" if request.fresh else ""
        context.meta["resume"] = f" Run the same command{without} to resume."
        results = play_file(request)
    if strict and (results.faults or results.not_loaded):
        sys.exit(1)


@click.command()
@click.argument("run", type=int, required=False)
@options.store
@click.option("--report", "page", type=options.FILE, help="Where to write the page.")
def report(run: int | None, store: Path | None, page: Path | None) -> None:
    """Write the page of a stored run again; by default, of the latest."""
    from arena.course.opening import history_of_run
    from arena.course.pages import write_report
    from arena.files import shown
    from arena.report.pages import page_name

    with options.open_store(store) as stored:
        chosen = stored.run(run)
        path = options.store_path(store).parent / page_name(stored, chosen)
        later_runs = [other for other in stored.runs() if other.id > chosen.id and other.finished]
        if any(page_name(stored, later) == path.name for later in later_runs):
            # The usual name belongs to the latest run's page.
            path = path.with_stem(f"{path.stem}-run-{chosen.id}")
        write_report(history_of_run(stored, chosen), chosen, page or path)
    click.echo(shown(page or path))


@click.command()
@click.argument("file", type=options.FILE, required=False)
@options.store
@options.output("csv", "markdown")
def league(file: Path | None, store: Path | None, output: str) -> None:
    """Print the season's table from a tournament's editions."""
    from arena.course.history import History
    from arena.course.opening import history_of_run
    from arena.course.seasons import edition_views, load_season
    from arena.report import season

    with ExitStack() as stack:
        history: History | None
        if file:
            history = stack.enter_context(options.open_history(file, store))
        else:
            stored = stack.enter_context(options.open_store(store))
            runs = [run for run in stored.runs() if run.edition and run.is_readable]
            history = history_of_run(stored, runs[-1]) if runs else None
        if not (history and history.editions()):
            of_file = f" of {file}" if file else ""
            raise InputError(
                f"There are no editions{of_file} yet. "
                f"Play one: arena run {file or 'FILE'} --edition week-1"
            )
        table = load_season(history, edition_views(history))
    options.show(output, table, lambda: season.OUTPUTS[output](table))
    if table.left_out and output in ("csv", "json"):
        note(season.left_out_line(table))


@click.command()
@click.option(
    "--delete", "to_delete", type=int, multiple=True, metavar="RUN", help="Delete this run."
)
@options.store
@options.output()
def runs(to_delete: tuple[int, ...], store: Path | None, output: str) -> None:
    """List the stored runs, or delete some."""
    from arena.report import tables
    from arena.report.logs import delete_logs

    with options.open_store(store, write=bool(to_delete)) as stored:
        if to_delete:
            stored.delete([stored.run(number) for number in to_delete])
            for number in to_delete:
                delete_logs(options.store_path(store), number)
                click.echo(f"Deleted run {number}.", err=True)
        stored_runs = stored.runs()
    for run in stored_runs:
        if not run.is_readable:
            note(str(run.damaged("its setup cannot be read")))
    data = [_run_as_data(run) for run in stored_runs]
    rows = [_run_as_row(run) for run in stored_runs]
    headers = ["Run", "Kind", "Name or bots", "Edition", "Started (UTC)", "State", "Games"]
    options.show(output, data, lambda: tables.plain(headers, rows, "rlllllr", squeeze=2))


def _run_as_data(run: "Run") -> dict[str, object]:
    return {
        "run": run.id,
        "kind": run.kind,
        "name": run.name,
        "edition": run.edition,
        "started": run.started,
        "state": run.state,
        "games": run.games,
        "seed": run.seed if run.finished else None,  # A drawn seed is secret until the run is over.
        "bots": _bot_labels(run),
    }


def _run_as_row(run: "Run") -> list[object]:
    return [
        run.id,
        run.kind,
        run.name if run.kind in ("run", "play") else listed(_bot_labels(run)),
        shorten(run.edition or "", 20),
        run.started[:16].replace("T", " "),
        run.state,
        f"{run.games:,}" if run.games else "",
    ]


def _bot_labels(run: "Run") -> list[str]:
    return list(run.labels.values()) if run.is_readable else []


@click.command()
@click.argument("run", type=int, required=False)
@options.store
@click.option(
    "--output",
    type=click.Choice(["csv", "jsonl", "json"], case_sensitive=False),
    default="csv",
    help="json and jsonl both give one object a line.",
)
@click.option("--moves", is_flag=True, help="One row for each decision.")
@click.option("--bot", help="With --moves: only this bot's.")
def export(run: int | None, store: Path | None, output: str, moves: bool, bot: str | None) -> None:
    """Print one row for each game of a run; by default, of the latest."""
    from arena.course.opening import history_of_run
    from arena.report.tables import csv_lines

    if bot and not moves:
        raise InputError("--bot is for --moves.")
    with options.open_store(store) as stored:
        chosen = stored.run(run)
        view = history_of_run(stored, chosen).games_of(chosen)
        parts = _decisions_in_parts(view, bot) if moves else _games_in_parts(view)
        for number, (names, rows) in enumerate(parts):
            if output != "csv":
                text = "".join(json.dumps(dict(zip(names, row))) + "\n" for row in rows)
            elif number == 0:
                text = csv_lines(chain([names], rows))
            else:
                text = csv_lines(rows)
            click.echo(text, nl=False)


def _decisions_in_parts(view: "GamesView", bot: str | None) -> Iterator[_ExportPart]:
    for columns in view.decisions(bot):
        rows = zip(*(column.tolist() for column in columns.values()))
        yield list(columns), rows


def _games_in_parts(view: "GamesView") -> Iterator[_ExportPart]:
    for games in view.game_rows():
        yield list(games[0]), map(dict.values, games)
