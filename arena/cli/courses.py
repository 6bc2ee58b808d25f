"""Commands for running a course or a club."""

from dataclasses import asdict
from pathlib import Path

import click

from arena.cli import options
from arena.errors import InputError
from arena.events import note
from arena.files import shown
from arena.text import count

_to = click.option(
    "--to", "folder", type=options.FILE, required=True, help="The folder to write in."
)
_edition = click.option("--edition", metavar="NAME", help="Only this edition.")


@click.command("import")
@click.argument("source", type=options.FILE)
@click.option("--tournament", "file", type=options.FILE, help="For its roster and its bots folder.")
@options.output("csv")
def import_(source: Path, file: Path | None, output: str) -> None:
    """Put each person's submission from a download into the bots folder.

    SOURCE is a zip or a folder from Canvas or Moodle, or one with a file, folder or zip named after
    each person. No submission is run.
    """
    from arena.config.file import read_tournament
    from arena.contest.importing import import_download
    from arena.report import contest

    settings = read_tournament(file).settings
    rows = list(map(asdict, import_download(source, settings.submissions_dir, settings.people)))
    as_csv = contest.rows_as_csv(rows, ["status", "id", "name", "remarks"])
    options.show(output, rows, lambda: as_csv if output == "csv" else contest.receipts_text(rows))


@click.command()
@click.argument("file", type=options.FILE)
@_edition
@options.store
@click.option("--output", type=click.Choice(["csv", "json"], case_sensitive=False), default="csv")
def grades(file: Path, edition: str | None, store: Path | None, output: str) -> None:
    """Print each person's results over the season, as CSV."""
    from arena.contest.grades import grades
    from arena.report.contest import rows_as_csv

    with options.open_history(file, store) as history:
        rows = grades(history, edition)
    options.show(output, rows, lambda: rows_as_csv(rows, ["id", "name"]))


@click.command()
@click.argument("file", type=options.FILE)
@_to
@click.option("--edition", metavar="NAME", help="Default: the last.")
@options.store
def feedback(file: Path, folder: Path, edition: str | None, store: Path | None) -> None:
    """Write each person's private page and file of matches."""
    from arena.contest.feedback import write_feedback

    with options.open_history(file, store) as history:
        pages = list(write_feedback(history, edition, folder))
    click.echo(f"Wrote {count(len(pages), 'page')} in {shown(folder)}")
    note("They are private: give each person only the files that are named after their id.")


@click.command()
@click.argument("file", type=options.FILE)
@_to
@options.store
def site(file: Path, folder: Path, store: Path | None) -> None:
    """Write the season and its editions as linked pages."""
    from arena.contest.site import write_site

    with options.open_history(file, store) as history:
        click.echo(shown(write_site(history, folder)))


@click.command()
@click.argument("match_file", type=options.FILE)
@click.option("--bot", metavar="BOT|FILE", help="Also check that this bot makes the file's moves.")
@options.isolation
@options.output()
def verify(match_file: Path, bot: str | None, isolation: str | None, output: str) -> None:
    """Check a file of matches: its dice, its moves and its scores.

    The exit status is 1 if anything is not as the file says.
    """
    from arena.config.file import read_settings
    from arena.contest.match_file import read_match_file
    from arena.contest.own_moves import verify_moves
    from arena.contest.verification import verify
    from arena.report.contest import verified_text

    if isolation and not bot:
        raise InputError("--isolation is for the bot, so it needs --bot.")
    file = read_match_file(match_file)
    found = asdict(verify(file))
    found["own_moves"] = (
        verify_moves(file, bot, read_settings(None, isolation=isolation)) if bot else None
    )
    options.show(output, found, lambda: verified_text(found))
