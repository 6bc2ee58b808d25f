"""Commands for the live site."""

import sys
from importlib.util import find_spec
from pathlib import Path

import click

from arena.cli import options
from arena.errors import ArenaError, InputError
from arena.files import shown
from arena.news import note
from arena.text import printable_lines


@click.command()
@click.argument("file", type=options.FILE, required=False)
@click.option("--host", default="127.0.0.1", help="Default: 127.0.0.1, this machine alone.")
@click.option(
    "--port", default=8000, type=click.IntRange(0, 65535), help="Default: 8000. 0 takes a free one."
)
@click.option("--url", help="The address that people use, if `arena links` has not been given it.")
@click.option(
    "--isolation",
    type=click.Choice(["process", "sandbox", "wasm"], case_sensitive=False),
    help="In place of the file's. Uploads need sandbox or wasm.",
)
@options.workers
@options.store
def serve(
    file: Path | None,
    host: str,
    port: int,
    url: str | None,
    isolation: str | None,
    workers: int | None,
    store: Path | None,
) -> None:
    """Serve a live ladder, the season, and a game to play in the browser.

    Without FILE, it is the tournament that was last played here, or else the only one there is.
    One that has private links comes first.
    """
    if not (find_spec("flask") and find_spec("waitress")):
        raise ArenaError("The site needs Flask and Waitress: install Arena with the extra [web].")
    from arena.course.opening import usual_tournament
    from arena.site.ladder.watching import Served
    from arena.site.server import serve

    if file is None:
        file = usual_tournament(options.store_path(store))
        if file:
            note(f"The tournament is {shown(file)}.")
        else:
            note("There is no tournament file here.")
    served = Served(file, store, workers, isolation)
    serve(served, host, port, url, lambda address: click.echo(f"Serving on {address}"))


@click.command()
@options.tournament
@click.option(
    "--url", help="The site's address. Default: the one last given, or http://127.0.0.1:8000."
)
@click.option(
    "--replace", multiple=True, metavar="ID", help="Give this person a new link; repeatable."
)
@options.sheet
@options.store
@click.option("--output", type=click.Choice(["csv", "json"], case_sensitive=False), default="csv")
def links(
    file: Path,
    url: str | None,
    replace: tuple[str, ...],
    path: Path | None,
    store: Path | None,
    output: str,
) -> None:
    """Print each person's private link to the site, as CSV."""
    import dataclasses

    from arena.config.file import read_tournament
    from arena.contest.intake.links import links_of
    from arena.report.contest import rows_as_csv

    if path and output != "csv":
        raise InputError("--to writes CSV, so it cannot go with --output json.")
    settings = dataclasses.replace(read_tournament(file).settings, store=store)
    rows = links_of(settings, url, replace)
    if output == "json":
        options.show(output, rows, str)
    else:
        options.show_sheet(rows_as_csv(rows, ["id", "name", "link"]), path, settings)


@click.command()
@click.argument("path", type=options.FILE)
@click.option("--to", "link", required=True, metavar="LINK", help="Your private link.")
def submit(path: Path, link: str) -> None:
    """Upload a bot to a site, and print its check.

    PATH is a file, a notebook, an archive or a folder. A file brings along only what it imports, or
    names by an exact path in its code. The exit status is 0 only if the bot was accepted.
    """
    from arena.contest.intake.submitting import submit

    status = submit(path, link)
    click.echo(printable_lines(status.text))
    sys.exit(0 if status.state == "accepted" else 1)
