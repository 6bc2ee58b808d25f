"""An entry such as `{top: 8, of: groups.yaml}` enters the best of another tournament."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from arena.config.file import TournamentFile, read_tournament
from arena.config.parsing import Value
from arena.config.places import file_in
from arena.course.history import History
from arena.course.ids import Ids
from arena.course.opening import history_of
from arena.entrants.catalog import Catalog
from arena.entrants.discovery import INCOMPLETE_TOP
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.news import note
from arena.stats.groups import group_marks
from arena.store.entrants import StoredEntrant
from arena.store.store import Store
from arena.text import count

_KEYS = ("top", "of", "edition")


@contextmanager
def source_of(entry: Value, file: TournamentFile) -> Iterator[History]:
    """Open the history of the tournament that an entry names.

    Those who are disqualified in either file are left out of it.
    """
    parts = entry.mapping(_KEYS)
    settings = file.settings
    if "top" not in parts or "of" not in parts:
        raise entry.mistake(INCOMPLETE_TOP)
    path = file_in(parts["of"], settings.path)
    with parts["of"].blamed():
        other = read_tournament(path).settings
        other = other.with_course(
            disqualified=(*other.course.disqualified, *settings.course.disqualified)
        )
        store_path = other.store_path
        if settings.store and settings.store.exists():
            store_path = settings.store
        with Store(store_path) as store:
            yield history_of(other, store)


def finalists(entry: Value, file: TournamentFile, catalog: Catalog) -> list[Entrant]:
    """List the bots that have qualified, the best first, each with today's code.

    Yardsticks and the disqualified make room for the next in the standings.
    """
    parts = entry.mapping(_KEYS)
    with source_of(entry, file) as history:
        edition = parts["edition"].text() if "edition" in parts else None
        run = history.chosen(edition)
        view = history.view(run)
        ids = history.ids
    top = parts["top"].whole(1, 2000)
    rows = view.ranking.ranked
    source = f"run {run.id} of {parts['of'].text()}"
    if run.edition:
        source += f" ({run.edition})"
    if top > len(rows):
        verb = "is" if len(rows) == 1 else "are"
        raise parts["top"].mistake(
            f"There {verb} only {count(len(rows), 'entrant')} in {source}. Lower `top`."
        )
    if top == 1:
        note(f"The top entrant is that of {source}.")
    else:
        note(f"The top {top} are those of {source}.")
    if group_marks(rows):
        note("Warning: it had groups that never met, so the best of each group are taken.")
    if top < len(rows) and rows[top].rank == rows[top - 1].rank:
        note(f"Warning: {rows[top].bot} is left out, though level with {rows[top - 1].bot}.")
    with entry.blamed():
        return [_todays_bot(view.entrants[row.bot], row.bot, ids, catalog) for row in rows[:top]]


def _todays_bot(stored: StoredEntrant, label: str, ids: Ids, catalog: Catalog) -> Entrant:
    """Find today's code for a stored entrant, and give it the parameters that it qualified with."""
    id_ = ids.today(stored.id)
    then = stored.entrant
    for bot in catalog.bots:
        if bot.person and bot.id == id_:
            return replace(bot, params=then.params)
    for bot in catalog.bots:
        if (bot.source.location, bot.info.name) == (then.source.location, then.info.name):
            return replace(bot, name=label, params=then.params)
    for failure in catalog.not_loaded:
        if failure.file == then.source.location:
            raise InputError(f"{label} has qualified, but does not load: {failure.error}")
    return replace(catalog.find_one(id_.text), name=label, params=then.params)
