"""Commands for getting started."""

import keyword
import re
from pathlib import Path

import click

from arena.cli import options
from arena.errors import InputError
from arena.events import note
from arena.text import file_name, shorten

_STARTER = Path(__file__).parent / "starter"


@click.command()
@click.argument("folder", type=options.FILE, default=".")
def init(folder: Path) -> None:
    """Make a folder that is ready to run. Files that exist are left alone."""
    files = {
        "tournaments/weekly.yaml": (_STARTER / "weekly.yaml").read_text(encoding="utf-8"),
        "bots/first_bot.py": _bot_source("FirstBot"),
        ".gitignore": "results/\n__pycache__/\n",
    }
    for name, text in files.items():
        click.echo(f"{'Wrote' if _create(folder / name, text) else 'Kept'} {folder / name}")
    go_there = f"cd {folder}, then " if folder != Path() else ""
    click.echo(f"Next: {go_there}arena run tournaments/weekly.yaml")


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Write a working bot to bots/."""
    from arena import strategies
    from arena.config.file import read_tournament

    words = re.findall(r"[^\W_]+", name.removesuffix(".py"))
    bot = "".join(word[0].upper() + word[1:] for word in words)
    stem = re.sub(r"(?<=[^\W_A-ZÆØÅ])(?=[A-ZÆØÅ])", "_", bot).lower()
    if (
        not bot.isidentifier()
        or keyword.iskeyword(bot)
        or re.search(r"[/\\]", name)
        or len(bot) > 60
    ):
        raise InputError(f"'{name}' cannot name a bot. Begin with a letter, as in MyBot.")
    if bot.lower() in map(str.lower, ("Bot", "Move", "View", *strategies.__all__)):
        raise InputError(f"{bot} is one of Arena's own classes. Try My{bot}.")
    if stem.startswith("test_") or stem == "conftest":  # These would be taken for tests.
        stem = f"bot_{stem}"
    folder = read_tournament(None).settings.bots_dir or Path.cwd() / "bots"
    if not _create(folder / file_name(f"{stem}.py"), _bot_source(bot)):
        raise InputError(f"{folder.name}/{stem}.py exists already, and is left as it is.")
    click.echo(f"Wrote {folder.name}/{stem}.py\nNext: edit it, then arena check {bot}")


@click.command()
@click.argument("file", type=options.FILE, required=False)
@options.isolation
@options.output()
def bots(file: Path | None, isolation: str | None, output: str) -> None:
    """List the bots, or the entrants of a tournament file."""
    from arena.config.attendance import without_disqualified
    from arena.config.file import read_tournament
    from arena.config.lineup import line_up
    from arena.config.spec import open_finder
    from arena.config.stored import earlier_runs
    from arena.report import summary, tables

    tournament = read_tournament(file, {"isolation": isolation} if isolation else {})
    with open_finder(tournament.settings, tournament.mentions) as finder:
        field = finder.catalog
        if file:
            with earlier_runs(
                tournament.settings, bool(tournament.settings.disqualified)
            ) as history:
                field, _ = without_disqualified(
                    tournament, line_up(tournament, finder), field, history
                )
    listed = [
        {
            "bot": bot.name,
            "source": "built in" if bot.source.built_in else bot.source.location,
            "description": bot.info.description,
            "parameters": [name for name in bot.info.takes if name != "*"],
        }
        for bot in field.bots
    ]
    not_loaded = [{"file": each.file, "error": each.error} for each in field.not_loaded]
    rows = [
        [
            shorten(bot.name, 36),
            shorten(str(row["source"]), 28),
            bot.info.description.split("\n")[0],
        ]
        for bot, row in zip(field.bots, listed)
    ]
    options.show(
        output,
        {"bots": listed, "not_loaded": not_loaded},
        lambda: tables.plain(["Bot", "From", "Description"], rows, "lll", squeeze=2),
    )
    note(*summary.not_loaded_lines(field.not_loaded, tournament.settings.people))


def _bot_source(name: str) -> str:
    return (_STARTER / "bot.py.txt").read_text(encoding="utf-8").replace("NAME", name)


def _create(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
