"""Entries such as `{top: 8, of: groups.yaml}`: the best of another tournament's result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from arena.catalog.catalog import Catalog
from arena.config.file import TournamentFile, file_in, read_tournament
from arena.config.stored import history_of
from arena.errors import InputError
from arena.events import note
from arena.history.history import Counted, History
from arena.history.kept import params_of
from arena.history.names import person_in
from arena.hosting.entrant import Entrant
from arena.parsing import Value
from arena.store.store import Store
from arena.text import count, fold

_KEYS = ("top", "of", "edition")


def names_finalists(entry: Value) -> bool:
    """Whether an entry of `bots` is of this kind."""
    return entry.is_mapping and any(fold(value.key) in _KEYS[:2] for _, value in entry.pairs())


@contextmanager
def source_of(entry: Value, file: TournamentFile) -> Iterator[History]:
    """The other tournament's runs, with those who are disqualified from either file left out."""
    parts, settings = entry.mapping(_KEYS), file.settings
    if not parts.keys() >= {"top", "of"}:
        raise entry.mistake("This entry needs both `top:` and `of:`, as in {top: 8, of: cup.yaml}.")
    path = file_in(parts["of"], settings.path)
    with parts["of"].blamed():
        other = read_tournament(path).settings
        other = replace(other, disqualified=(*other.disqualified, *settings.disqualified))
        own_store = settings.store if settings.store and settings.store.exists() else None
        with Store(own_store or other.store_path) as store:
            yield history_of(other, store)


def finalists(entry: Value, file: TournamentFile, catalog: Catalog) -> list[Entrant]:
    """In the order of that result, with today's code. The disqualified make room for the next."""
    parts = entry.mapping(_KEYS)
    with source_of(entry, file) as history:
        run = history.chosen(parts["edition"].text() if "edition" in parts else None)
        counted = history.counted(run if "edition" in parts else history.runs[-1])
        names, last = counted.names.items(), history.chosen(None)
        identities = {new: history.names.in_run(counted.run, old) for old, new in names}
    top = parts["top"].whole(1, 2000)
    rows, run = counted.results.standings, counted.run
    source = f"run {run.id} of {parts['of'].text()}" + (f" ({run.edition})" if run.edition else "")
    if top > len(rows):
        raise parts["top"].mistake(
            f"There are only {count(len(rows), 'entrant')} in {source}. Lower `top`."
        )
    note(f"The top {top} are those of {source}.")
    if run.id != last.id and "edition" not in parts:
        note(f"Warning: the last edition is {last.edition}. For its best, add `edition:`.")
    if top < len(rows) and rows[top].rank == rows[top - 1].rank:
        note(f"Warning: {rows[top].bot} is left out, though level with {rows[top - 1].bot}.")
    with entry.blamed():
        return [_today(counted, row.bot, identities[row.bot], catalog) for row in rows[:top]]


def _today(counted: Counted, name: str, identity: str, catalog: Catalog) -> Entrant:
    stored = next(old for old, new in counted.names.items() if new == name)
    recipe = counted.run.setup.made_from[stored]
    params = params_of(counted.run, stored)
    for bot in catalog.bots:
        if bot.person and fold(bot.person) == person_in(identity):
            return replace(bot, params=params)
    for bot in catalog.bots:
        if (bot.source.location, bot.info.name) == (recipe.location, recipe.bot):
            return replace(bot, name=name, params=params)
    broken = [each.error for each in catalog.not_loaded if each.file == recipe.location]
    if broken:
        raise InputError(f"{name} has qualified, but does not load: {broken[0]}")
    return replace(catalog.find_one(person_in(identity) or identity), name=name, params=params)
