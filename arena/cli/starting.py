"""Commands for getting started."""

import json
import keyword
import re
from pathlib import Path

import click

from arena.cli import options
from arena.entrants.starter import first_bot
from arena.errors import InputError
from arena.news import note
from arena.text import file_name, shorten

_STARTER = Path(__file__).parent / "starter"
_COURSE_STEPS = """replace people.csv with your class list, and give the students handout/.
When they have handed in: arena import DOWNLOAD.zip, then arena grades"""

_LIBRARIES = {"sandbox": "Python's standard library and NumPy", "wasm": "Python's standard library"}
_CLUB_STEPS = """give the members handout/, and put the files that they send you in bots/.
Each week: arena run --edition week-1, then arena league"""


@click.command()
@click.argument("folder", type=options.FILE, default=".")
@click.option("--course", is_flag=True, help="For a class: with grading, a roster and a handout.")
@click.option("--club", is_flag=True, help="For a club: members' files go in bots/, sandboxed.")
def init(folder: Path, course: bool, club: bool) -> None:
    """Make a folder that is ready to run. Files that exist are left alone."""
    if course and club:
        raise InputError("Give --course or --club, and not both.")
    steps = "arena run tournaments/weekly.yaml"
    files = {
        "tournaments/weekly.yaml": _starter("weekly.yaml"),
        "bots/first_bot.py": first_bot("FirstBot"),
        ".gitignore": "results/\n__pycache__/\n",
    }
    if course:
        files = _course_files(folder)
        steps = _COURSE_STEPS
        (folder / "bots").mkdir(parents=True, exist_ok=True)
    if club:
        files = _club_files(folder)
        steps = _CLUB_STEPS
    for name, text in files.items():
        path = folder / name
        if _create(path, text):
            click.echo(f"Wrote {path}")
        else:
            click.echo(f"Kept {path}")
    go_there = f"cd {folder}, then " if folder != Path() else ""
    click.echo(f"Next: {go_there}{steps}")


def _club_files(folder: Path) -> dict[str, str]:
    """Return the text of each file that a new club begins with, by its path in the folder."""
    from arena.config.marks import CLUB, is_a_clubs
    from arena.hosting.isolator import bubblewrap_works

    file = folder / "tournaments" / "weekly.yaml"
    if file.exists() and not is_a_clubs(folder / "bots"):
        raise InputError(
            f"{file} exists already, and would be kept without a club's settings. Move it away, "
            "or name a new folder: arena init --club FOLDER."
        )
    isolation = "sandbox" if bubblewrap_works() else "wasm"
    if isolation == "wasm":
        _warn_without_wasm()
    return {
        "tournaments/weekly.yaml": _starter("club.yaml").replace("ISOLATION", isolation),
        f"bots/{CLUB}": "Arena takes each file in this folder for a member's, and sandboxes it.\n",
        ".gitignore": "results/\n__pycache__/\n",
        "handout/README.md": _starter("members.md").replace("LIBRARIES", _LIBRARIES[isolation]),
        "handout/practice.yaml": _starter("practice.yaml"),
        "handout/bots/my_bot.py": first_bot("MyBot"),
    }


def _warn_without_wasm() -> None:
    """Say how to get the isolation `wasm`, unless it is installed."""
    from arena.hosting.wasm import runtime

    if not runtime.is_installed():
        note(f"Warning: this machine has no sandbox yet. Before the first run, {runtime.INSTALL}.")


def _course_files(folder: Path) -> dict[str, str]:
    """Return the text of each file that a new course begins with, by its path in the folder."""
    from arena.entrants.folder import sort_folder
    from arena.hosting.isolator import bubblewrap_works
    from arena.hosting.wasm import runtime

    bots_dir = folder / "bots"
    has_bots = bots_dir.is_dir() and bool(sort_folder(bots_dir, ()).submissions)
    if has_bots and not (folder / "course.yaml").exists():
        raise InputError(
            f"{bots_dir} has bots already, and they would join the class. "
            "Name a new folder: arena init --course FOLDER."
        )
    is_wasm = runtime.is_installed() or not bubblewrap_works()
    if is_wasm:
        _warn_without_wasm()
        teachers_isolation = "isolation: wasm\n"
        students_isolation = "isolation: wasm\n"
        extra = ", with the extra `[wasm]`"
    else:
        teachers_isolation = "isolation: sandbox\n"
        students_isolation = ""
        extra = ""
    return {
        "course.yaml": _course_yaml("course.yaml", teachers_isolation),
        "people.csv": "id,name\n",
        ".gitignore": "/bots/\n/people.csv\n/links.csv\nresults/\n__pycache__/\n",
        "handout/README.md": _starter("assignment.md").replace("EXTRA", extra),
        "handout/course.yaml": _course_yaml("student.yaml", students_isolation),
        "handout/bots/my_bot.py": first_bot("MyBot"),
        "handout/my_bot.ipynb": _notebook(),
    }


def _course_yaml(name: str, isolation_line: str) -> str:
    """Return a starter file with its isolation and its terms of play filled in."""
    text = _starter(name).replace("ISOLATION\n", isolation_line)
    return text.replace("TERMS\n", _starter("terms.yaml"))


def _notebook() -> str:
    """Return the text of the notebook that students begin with."""
    cells = [
        _cell(
            "markdown", "# My bot\nIn the tournament all cells run, except those marked to skip."
        ),
        _cell("code", first_bot("MyBot").rstrip()),
        _cell("code", '# arena: skip\nimport arena\n\nprint(arena.duel(MyBot, "Chaser"))'),
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1)


def _cell(kind: str, text: str) -> dict[str, object]:
    lines = text.splitlines(keepends=True)
    cell: dict[str, object] = {"cell_type": kind, "metadata": {}, "source": lines}
    if kind == "code":
        cell["outputs"] = []
        cell["execution_count"] = None
    return cell


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Write a working bot to bots/."""
    from arena import strategies
    from arena.config.file import read_tournament

    words = re.findall(r"[^\W_]+", name.removesuffix(".py"))
    bot = "".join(word[0].upper() + word[1:] for word in words)
    # The file is named in snake case, so that MyBot lies in my_bot.py.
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
    if not _create(folder / file_name(f"{stem}.py"), first_bot(bot)):
        raise InputError(f"{folder.name}/{stem}.py exists already, and is left as it is.")
    click.echo(f"Wrote {folder.name}/{stem}.py\nNext: edit it, then arena check {bot}")


@click.command()
@click.argument("file", type=options.FILE, required=False)
@options.isolation
@options.output()
def bots(file: Path | None, isolation: str | None, output: str) -> None:
    """List the bots, or the entrants of a tournament file."""
    from arena.api.finding import open_finder
    from arena.config.file import read_tournament
    from arena.course.field import field_of
    from arena.course.opening import earlier_runs
    from arena.entrants.field import Field
    from arena.report import summary, tables

    tournament = read_tournament(file, {"isolation": isolation} if isolation else {})
    settings = tournament.settings
    with (
        open_finder(settings) as finder,
        earlier_runs(settings, bool(settings.course.disqualified)) as history,
    ):
        field: Field
        if file:
            field = field_of(tournament, finder, history)
        else:
            field = Field(finder.catalog.bots, not_loaded=finder.catalog.not_loaded)
    listed = [
        {
            "bot": bot.name,
            "source": "built in" if bot.source.built_in else bot.source.location,
            "description": bot.info.description,
            "parameters": [name for name in bot.info.takes if name != "*"],
        }
        for bot in field.entrants
    ]
    not_loaded = [{"file": bad.file, "error": bad.error} for bad in field.not_loaded]
    rows = [
        [
            shorten(bot.name, 36),
            shorten(str(row["source"]), 28),
            bot.info.description.split("\n")[0],
        ]
        for bot, row in zip(field.entrants, listed)
    ]
    options.show(
        output,
        {"bots": listed, "not_loaded": not_loaded},
        lambda: tables.plain(["Bot", "From", "Description"], rows, "lll", squeeze=2),
    )
    note(*summary.not_loaded_lines(field.not_loaded))


def _starter(name: str) -> str:
    """Return the text of one of the files in `starter/`."""
    return (_STARTER / name).read_text(encoding="utf-8")


def _create(path: Path, text: str) -> bool:
    """Write a file unless it exists, and return whether it was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
