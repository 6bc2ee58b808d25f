"""Entries such as `{top: 8, of: groups.yaml}`: the best of another tournament's result."""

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
    """The other tournament's runs, with those who are disqualified from either file left out."""
    parts, settings = entry.mapping(_KEYS), file.settings
    if not parts.keys() >= {"top", "of"}:
        raise entry.mistake(INCOMPLETE_TOP)
    path = file_in(parts["of"], settings.path)
    with parts["of"].blamed():
        other = read_tournament(path).settings
        other = other.with_course(
            disqualified=(*other.course.disqualified, *settings.course.disqualified)
        )
        own_store = settings.store if settings.store and settings.store.exists() else None
        with Store(own_store or other.store_path) as store:
            yield history_of(other, store)


def finalists(entry: Value, file: TournamentFile, catalog: Catalog) -> list[Entrant]:
    """In the order of that result, with today's code. The disqualified make room for the next."""
    parts = entry.mapping(_KEYS)
    with source_of(entry, file) as history:
        run = history.chosen(parts["edition"].text() if "edition" in parts else None)
        view, ids = history.view(run), history.ids
    top, rows = parts["top"].whole(1, 2000), view.ranking.standings
    source = f"run {run.id} of {parts['of'].text()}" + (f" ({run.edition})" if run.edition else "")
    if top > len(rows):
        raise parts["top"].mistake(
            f"There are only {count(len(rows), 'entrant')} in {source}. Lower `top`."
        )
    note(f"The top {top} are those of {source}.")
    if group_marks(rows):
        note("Warning: it had groups that never met, so the best of each group are taken.")
    if top < len(rows) and rows[top].rank == rows[top - 1].rank:
        note(f"Warning: {rows[top].bot} is left out, though level with {rows[top - 1].bot}.")
    with entry.blamed():
        return [_today(view.entrants[row.bot], row.bot, ids, catalog) for row in rows[:top]]


def _today(stored: StoredEntrant, label: str, ids: Ids, catalog: Catalog) -> Entrant:
    id_, then = ids.today(stored.id), stored.entrant
    for bot in catalog.bots:
        if bot.person and bot.id == id_:
            return replace(bot, params=then.params)
    for bot in catalog.bots:
        if (bot.source.location, bot.info.name) == (then.source.location, then.info.name):
            return replace(bot, name=label, params=then.params)
    broken = [each.error for each in catalog.not_loaded if each.file == then.source.location]
    if broken:
        raise InputError(f"{label} has qualified, but does not load: {broken[0]}")
    return replace(catalog.find_one(id_.text), name=label, params=then.params)
