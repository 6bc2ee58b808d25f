"""Commands for running a course or a club."""

from dataclasses import asdict, fields
from pathlib import Path

import click

from arena.cli import options
from arena.errors import InputError
from arena.files import shown
from arena.news import note
from arena.text import count

_to = click.option(
    "--to", "folder", type=options.FILE, required=True, help="The folder to write in."
)
_edition = click.option("--edition", metavar="NAME", help="Only this edition.")


@click.command("import")
@click.argument("source", type=options.FILE)
@click.option("--tournament", "file", type=options.FILE, help="For its roster and its bots folder.")
@click.option(
    "--assign", multiple=True, metavar="UPLOAD=ID", help="Whose an upload is; repeatable."
)
@click.option(
    "--main", multiple=True, metavar="ID=FILE", help="Which of a person's files has the bot."
)
@click.option(
    "--skip", multiple=True, metavar="ID=CELL", help="A notebook's code cell that is not to run."
)
@click.option(
    "--again",
    multiple=True,
    metavar="ID",
    help="Make this person's upload count, even if it is old or was replaced; or `all`.",
)
@options.output("csv")
def import_(
    source: Path,
    file: Path | None,
    assign: tuple[str, ...],
    main: tuple[str, ...],
    skip: tuple[str, ...],
    again: tuple[str, ...],
    output: str,
) -> None:
    """Put each person's submission from a download into the bots folder.

    SOURCE is an archive or a folder from Canvas or Moodle, or one with a file, folder or archive
    named after each person. It can also be one person's .py file or notebook. No submission is
    run. An upload that is not clear is held, and the output gives the flag that settles it. Arena
    remembers your answers.
    """
    from arena.config.file import read_tournament
    from arena.contest.intake.decisions import Decisions
    from arena.contest.intake.importing import import_download
    from arena.contest.intake.receipts import Receipt
    from arena.course.ownership import claim_folder
    from arena.report import contest

    settings = read_tournament(options.named_or_organisers_file(file)).settings
    if settings.course.roster and not settings.course.people.roster:
        raise InputError(
            f"{shown(settings.course.roster)} lists nobody. Replace it with your class list."
        )
    claim_folder(settings, write=False)
    decisions = Decisions.read(settings.course.people, assign, main, skip, again)
    receipts = import_download(source, settings, decisions)
    rows = list(map(asdict, receipts))
    claim_folder(settings)
    as_csv = contest.rows_as_csv(rows, [field.name for field in fields(Receipt)])
    options.show(output, rows, lambda: as_csv if output == "csv" else contest.receipts_text(rows))


@click.command()
@options.tournament
@_edition
@click.option(
    "--into", type=options.FILE, metavar="SHEET", help="Your gradebook's own export, to fill in."
)
@click.option("--column", metavar="NAME", help="With --into: the column for the grades.")
@click.option(
    "--carried-over", is_flag=True, help="With --into: also fill in those with no new hand-in."
)
@click.option(
    "--scale", is_flag=True, help="With --into: scale the grades to the column's maximum."
)
@options.sheet
@options.store
@click.option("--output", type=click.Choice(["csv", "json"], case_sensitive=False), default="csv")
def grades(
    file: Path,
    edition: str | None,
    into: Path | None,
    column: str | None,
    carried_over: bool,
    scale: bool,
    path: Path | None,
    store: Path | None,
    output: str,
) -> None:
    """Print each person's grade and results, as CSV.

    With `grading` in the file, each person's code is graded against fixed bots. That is the code
    of the last edition, or without editions the code that counts today, which needs no run.
    """
    from arena.contest.results.gradebook.filling import Filling
    from arena.contest.results.gradebook.sheet import Sheet
    from arena.contest.results.grades import grades
    from arena.report.contest import rows_as_csv

    if bool(into) != bool(column):
        raise InputError("--into and --column go together.")
    if (carried_over or scale) and not into:
        flag = "--scale" if scale else "--carried-over"
        raise InputError(f"{flag} is for --into.")
    if (into or path) and output != "csv":
        raise InputError("--into and --to are for CSV, so they cannot go with --output json.")
    with options.open_history(file, store, grades=True) as history:
        settings = history.settings
        if into and not settings.course.grading:
            raise InputError(f"--into needs points, so {file} needs `grading`.")
        filling = None
        if into:
            filling = Filling(
                Sheet(into, str(column)),
                top=max(settings.course.grading.values()),
                edition=history.chosen(edition).edition if history.editions() else None,
                is_edition_named=edition is not None,
                with_carried_over=carried_over,
                is_scaled=scale,
            )
        graded = grades(history, edition)
    assessments = [assessment for assessment, _ in graded]
    rows = [row for _, row in graded]
    if filling:
        options.show_sheet(filling.filled(assessments), path, settings, into)
    elif output == "json":
        options.show(output, rows, str)
    else:
        options.show_sheet(rows_as_csv(rows, ["id", "name"]), path, settings)


@click.command()
@options.tournament
@click.option(
    "--to", "path", type=options.FILE, required=True, help="A folder, or NAME.zip for Moodle."
)
@click.option("--edition", metavar="NAME", help="Default: the last.")
@options.store
def feedback(file: Path, path: Path, edition: str | None, store: Path | None) -> None:
    """Write each person's private page and file of matches."""
    from arena.contest.results.feedback import write_feedback

    with options.open_history(file, store, grades=True) as history:
        pages = write_feedback(history, edition, path)
    click.echo(f"Wrote {count(pages, 'page')} in {shown(path)}")
    if path.is_file():
        note("In Moodle, upload it as feedback files to the assignment that you last imported.")
    else:
        note("They are private: give each person only the files that are named after their id.")


@click.command()
@options.tournament
@_to
@options.store
def site(file: Path, folder: Path, store: Path | None) -> None:
    """Write the season, its editions and its finals as linked pages."""
    from arena.contest.results.site import write_site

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
    from arena.contest.results.match_file import read_match_file
    from arena.contest.results.own_moves import OwnMoves, verify_moves
    from arena.contest.results.verification import verify
    from arena.report.contest import verified_text

    if isolation and not bot:
        raise InputError("--isolation is for the bot, so it needs --bot.")
    file = read_match_file(match_file)
    verified = asdict(verify(file))
    if bot:
        verified |= asdict(verify_moves(file, bot, read_settings(None, isolation=isolation)))
    else:
        verified |= dict.fromkeys(asdict(OwnMoves()))  # The JSON has the same keys, as nulls.
    options.show(output, verified, lambda: verified_text(verified))
