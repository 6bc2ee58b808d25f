"""Who plays: a tournament file's `bots` and `exclude`, with `params` and `sweep`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod

from arena.config.file import TournamentFile
from arena.config.parsing import ParamReader, Value
from arena.entrants.catalog import Catalog, NoSuchBot, numbered
from arena.entrants.choices import Given, find
from arena.entrants.discovery import Finder
from arena.entrants.folder import NotLoaded
from arena.entrants.params import missing_params, param_values, read_param, read_params, with_params
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.naming import Names, called
from arena.news import note
from arena.text import fold

MAX_ENTRANTS = 2000


def line_up(file: TournamentFile, finder: Finder, least: int = 0) -> Catalog:
    """The entrants in the order written, and what had to be left out.

    A bot that is listed twice plays once. If that leaves fewer than `least`, it is a mistake.
    """
    written, reader, catalog = file.written, ParamReader(), finder.catalog
    entries = written.get("bots") or Value.of("all", "bots")
    chosen: dict[str, Entrant] = {}
    unfit: dict[str, Entrant] = {}
    named: set[str] = set()
    repeats: list[InputError] = []
    for entry in entries.items():
        if entry.is_list:
            raise entry.mistake("An entry is a name, or has `bot` and `params` as keys.")
        group = None if entry.is_mapping else catalog.group(entry.text())
        for bot in _entrants(entry, file, finder, reader) if group is None else group:
            if missing_params(bot):
                unfit[bot.name] = bot
            elif chosen.setdefault(fold(bot.name), bot).version != bot.version:
                raise entry.mistake(f"Two different bots are called '{bot.name}'. Use `name:`.")
            elif group is None and fold(bot.name) in named:
                advice = f"For a second one, write {{bot: {bot.info.name}, name: Another}}."
                repeats.append(entry.mistake(f"{bot.name} is listed twice. {advice}"))
            elif group is None:
                named.add(fold(bot.name))
        if len(chosen) > MAX_ENTRANTS:
            raise entry.mistake(f"A tournament can have at most {MAX_ENTRANTS:,} entrants.")
    field = catalog.with_only([*chosen.values(), *unfit.values()], [])
    for entry in written["exclude"].items() if "exclude" in written else ():
        for name in _excluded(entry, field, catalog):
            chosen.pop(fold(name), None)
            unfit.pop(name, None)
    if repeats and len(chosen) < least:
        raise repeats[0]
    note(*(f"Warning: {repeat}" for repeat in repeats[:5]))
    playing = {bot.origin for bot in chosen.values()}
    left_out = [
        NotLoaded(bot.source.location, missing_params(bot))
        for bot in unfit.values()
        if bot.origin not in playing
    ]
    invited = {fold(entry.text()) for entry in entries.items() if not entry.is_mapping}
    excused = catalog.excused_failures(invited)
    broken = [
        each
        for each in catalog.not_loaded
        if invited & {"all", "folder"} or each.is_plugin or each in excused
    ]
    return catalog.with_only(numbered(list(chosen.values())), broken + left_out)


def names_finalists(entry: Value) -> bool:
    """Whether an entry of `bots` is one such as `{top: 8, of: FILE}`."""
    return entry.is_mapping and any(fold(value.key) in ("top", "of") for _, value in entry.pairs())


def excluded_from(file: TournamentFile, finder: Finder) -> list[Entrant]:
    """The bots that the file's `exclude` takes out."""
    rest = {key: value for key, value in file.written.items() if key != "exclude"}
    if rest == file.written:
        return []
    staying = {bot.name for bot in line_up(file, finder).bots}
    return [b for b in line_up(replace(file, written=rest), finder).bots if b.name not in staying]


def _entrants(
    entry: Value, file: TournamentFile, finder: Finder, reader: ParamReader
) -> Iterator[Entrant]:
    catalog = finder.catalog
    if names_finalists(entry):
        yield from finder.finalists(entry, file)
        return
    parts = (
        entry.mapping(("bot", "name", "params", "sweep")) if entry.is_mapping else {"bot": entry}
    )
    if "bot" not in parts:
        raise entry.mistake("This entry needs `bot:`, the name of the bot to play.")
    wanted = parts["bot"].text()
    with parts["bot"].blamed():
        if catalog.is_excused(wanted):
            return
        found = _bots_named(parts["bot"], file, finder, reader, only_one="name" in parts)
    name = parts["name"].name() if "name" in parts else ""
    for bot in found:
        params = read_params(bot, parts.get("params"), reader)
        swept = {
            key: [read_param(bot, key, each, reader) for each in values.items()]
            for key, values in param_values(bot, parts.get("sweep")).items()
        }
        both, size = swept.keys() & params.keys(), prod(map(len, swept.values()))
        if both:
            raise parts["sweep"].mistake(f"{min(both)} is in both params and sweep.")
        if not 0 < size <= MAX_ENTRANTS:
            raise parts["sweep"].mistake(
                f"A sweep makes 1 to {MAX_ENTRANTS:,} entrants, not {size:,}."
            )
        base = with_params(bot, params if name else {}, name)
        for values in product(*swept.values()):
            entrant = with_params(base, ({} if name else params) | dict(zip(swept, values)))
            if missing_params(entrant):
                raise entry.mistake(f"{missing_params(entrant)}. Give it under `params:`.")
            yield entrant


def _bots_named(
    written: Value, file: TournamentFile, finder: Finder, reader: ParamReader, only_one: bool
) -> list[Entrant]:
    """From the catalog; or else as `arena duel` would find it, such as by a path or a version."""
    catalog, wanted, given = finder.catalog, written.text(), getattr(written.node, "data", None)
    if isinstance(given, Given):
        return [find(finder, given.choice, reader)]
    try:
        return [catalog.find_one(wanted)] if only_one else catalog.find(wanted)
    except NoSuchBot:
        if not re.search(r"(?i)\.py\b|[/\\@]|\(.*=", wanted):
            raise
    with finder.named_by_the_file():
        bot = find(finder, wanted, reader, home=file.settings.path and file.settings.path.parent)
    namesakes = [each for each in catalog.bots if fold(each.name) == fold(bot.name)]
    if (
        namesakes
        and namesakes[0].source.location == bot.source.location
        and namesakes[0].version == bot.version
    ):
        return namesakes
    return [replace(bot, name=wanted[:200]) if namesakes else bot]


def _excluded(entry: Value, field: Catalog, catalog: Catalog) -> list[str]:
    """An entrant's name takes out that entrant; a bot's or a group's takes out all made from it."""
    name = entry.text()
    exact = [bot.name for bot in called(name, field.bots, lambda bot: Names(labels=(bot.name,)))]
    if exact:
        return exact
    try:
        group = catalog.group(name)
        bots = {b.origin for b in (catalog.find(name) if group is None else group)}
    except NoSuchBot as error:
        raise entry.mistake(str(error)) from None
    except InputError:  # It did not load, so it is out already.
        return []
    return [bot.name for bot in field.bots if bot.origin in bots]
