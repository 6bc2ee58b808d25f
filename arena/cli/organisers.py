"""Commands for playing tournaments and for their stored results."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.errors import InputError
from arena.news import News, listening, note
from arena.text import listed, shorten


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
            is_brief = output == "table" and not request.details
            click.echo((brief.as_table if is_brief else standings.OUTPUTS[output])(news.results))

    given = {flag: each for flag, each in flags.items() if each is not None}
    keys = {key: given.pop(key) for key in list(given) if key in ("games", "seed", "isolation")}
    context, request = click.get_current_context(), RunRequest(file, keys, **given)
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
    from arena.course.opening import history_around
    from arena.course.pages import write_report
    from arena.files import shown
    from arena.report.pages import page_name

    with options.open_store(store) as stored:
        found = stored.run(run)
        path = options.store_path(store).parent / page_name(stored, found)
        later = (each for each in stored.runs() if each.id > found.id and each.finished)
        if any(
            page_name(stored, each) == path.name for each in later
        ):  # Leave the latest its page.
            path = path.with_stem(f"{path.stem}-run-{found.id}")
        write_report(history_around(stored, found), found, page or path)
    click.echo(shown(page or path))


@click.command()
@click.argument("file", type=options.FILE, required=False)
@options.store
@options.output("csv", "markdown")
def league(file: Path | None, store: Path | None, output: str) -> None:
    """Print the season's table from a tournament's editions."""
    from arena.course.history import History
    from arena.course.opening import history_around
    from arena.course.seasons import edition_views, load_season
    from arena.report import season

    with ExitStack() as stack:
        history: History | None
        if file:
            history = stack.enter_context(options.open_history(file, store))
        else:
            stored = stack.enter_context(options.open_store(store))
            runs = [run for run in stored.runs() if run.edition and run.is_readable]
            history = history_around(stored, runs[-1]) if runs else None
        if not (history and history.editions()):
            raise InputError(
                f"There are no editions{f' of {file}' if file else ''} yet. "
                f"Play one: arena run {file or 'FILE'} --edition week-1"
            )
        table = load_season(history, edition_views(history))
    options.show(output, table, lambda: season.OUTPUTS[output](table))
    if table.left_out and output in ("csv", "json"):
        note(season.left_out_line(table))


@click.command()
@click.option("--delete", "doomed", type=int, multiple=True, metavar="RUN", help="Delete this run.")
@options.store
@options.output()
def runs(doomed: tuple[int, ...], store: Path | None, output: str) -> None:
    """List the stored runs, or delete some."""
    from arena.report import tables
    from arena.report.logs import delete_logs

    with options.open_store(store, write=bool(doomed)) as stored:
        if doomed:
            stored.delete([stored.run(number) for number in doomed])
            for number in doomed:
                delete_logs(options.store_path(store), number)
                click.echo(f"Deleted run {number}.", err=True)
        found = stored.runs()
    for each in found:
        if not each.is_readable:
            note(str(each.damaged("its setup cannot be read")))
    keys = ("kind", "name", "edition", "started", "state", "games")
    bots = {r.id: list(r.labels.values()) if r.is_readable else [] for r in found}
    data = [
        {"run": r.id}
        | {key: getattr(r, key) for key in keys}
        | {"seed": r.finished and r.seed}  # A drawn seed stays secret until its run is over.
        | {"bots": bots[r.id]}
        for r in found
    ]
    rows = [
        [
            r.id,
            r.kind,
            r.name if r.kind in ("run", "play") else listed(bots[r.id]),
            shorten(r.edition or "", 20),
            r.started[:16].replace("T", " "),
            r.state,
            f"{r.games:,}" if r.games else "",
        ]
        for r in found
    ]
    headers = ["Run", "Kind", "Name or bots", "Edition", "Started (UTC)", "State", "Games"]
    options.show(output, data, lambda: tables.plain(headers, rows, "rlllllr", squeeze=2))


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
    from arena.course.opening import history_around
    from arena.report.tables import csv_lines

    if bot and not moves:
        raise InputError("--bot is for --moves.")
    with options.open_store(store) as stored:
        found = stored.run(run)
        view = history_around(stored, found).games_of(found)
        parts: Iterator[tuple[list[str], Iterable[Any]]]
        if moves:
            columns = view.decisions(bot)
            parts = ((list(p), zip(*(each.tolist() for each in p.values()))) for p in columns)
        else:
            parts = ((list(p[0]), map(dict.values, p)) for p in view.game_rows())
        for at, (names, rows) in enumerate(parts):
            if output == "csv":
                click.echo(csv_lines(rows if at else chain([names], rows)), nl=False)
            else:
                click.echo(
                    "".join(json.dumps(dict(zip(names, row))) + "\n" for row in rows), nl=False
                )
