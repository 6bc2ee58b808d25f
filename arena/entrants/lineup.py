"""This module reads who plays from a file's `bots`, `exclude` and `yardsticks`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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


@dataclass
class _Selection:
    """This gathers the bots that the entries of `bots` have chosen so far."""

    playing: dict[str, Entrant] = field(default_factory=dict)
    """These are the bots that can play, by folded name."""
    lacking_params: dict[str, Entrant] = field(default_factory=dict)
    """These are the bots that lack a parameter that they need, by name."""
    named: set[str] = field(default_factory=set)
    """These are the folded names of the bots that were listed by name, and not in a group."""
    repeats: list[InputError] = field(default_factory=list)
    """This has a mistake for each time that a bot was listed by name again."""

    def add(self, bot: Entrant, entry: Value, is_in_group: bool) -> None:
        """Add a bot that an entry of `bots` has chosen, by its name or in a group such as `all`.

        A bot that lacks a parameter is kept apart, and one that is named twice is noted. Raises
        `InputError` if a different bot has the same name.
        """
        if missing_params(bot):
            self.lacking_params[bot.name] = bot
            return
        name = fold(bot.name)
        first = self.playing.setdefault(name, bot)
        if first.version != bot.version:
            raise entry.mistake(f"Two different bots are called '{bot.name}'. Use `name:`.")
        if is_in_group:
            return
        if name in self.named:
            advice = f"For a second one, write {{bot: {bot.info.name}, name: Another}}."
            self.repeats.append(entry.mistake(f"{bot.name} is listed twice. {advice}"))
        self.named.add(name)

    def exclude(self, entries: Value, catalog: Catalog) -> None:
        """Take out the bots that the entries of `exclude` name."""
        chosen = [*self.playing.values(), *self.lacking_params.values()]
        for entry in entries.items():
            for name in _names_excluded_by(entry, chosen, catalog):
                self.playing.pop(fold(name), None)
                self.lacking_params.pop(name, None)

    def add_yardsticks(self, yardsticks: "_Selection", entries: Value) -> None:
        """Add the yardsticks that `entries` has chosen. A bot that plays already becomes one."""
        for name, bot in yardsticks.playing.items():
            if self.playing.get(name, bot).version != bot.version:
                raise entries.mistake(f"Two different bots are called '{bot.name}'. Use `name:`.")
            self.playing[name] = replace(bot, yardstick=True)
        self.lacking_params |= yardsticks.lacking_params

    def left_out(self) -> list[NotLoaded]:
        """List the bots that lack a parameter, unless they also play with it given."""
        origins = {bot.origin for bot in self.playing.values()}
        return [
            NotLoaded(bot.source.location, missing_params(bot))
            for bot in self.lacking_params.values()
            if bot.origin not in origins
        ]


def line_up(file: TournamentFile, finder: Finder, least: int = 0) -> Catalog:
    """Return the entrants in the order that they are written, and what had to be left out.

    A bot that is listed twice plays once. If that leaves fewer than `least`, it is a mistake.
    """
    catalog = finder.catalog
    entries = file.written.get("bots") or Value.of("all", "bots")
    selection = _select(entries, file, finder)
    if "exclude" in file.written:
        selection.exclude(file.written["exclude"], catalog)
    if "yardsticks" in file.written:
        yardsticks = _select(file.written["yardsticks"], file, finder)
        _refuse_excluded_yardsticks(file, yardsticks)
        selection.add_yardsticks(yardsticks, file.written["yardsticks"])
    if selection.repeats and len(selection.playing) < least:
        raise selection.repeats[0]
    note(*(f"Warning: {repeat}" for repeat in selection.repeats[:5]))
    entrants = numbered(list(selection.playing.values()))
    not_loaded = _failures_to_report(entries, catalog, entrants) + selection.left_out()
    return catalog.with_only(entrants, not_loaded)


def _select(entries: Value, file: TournamentFile, finder: Finder) -> _Selection:
    """Gather the bots that the entries of a file's `bots` choose, before `exclude` is applied."""
    selection = _Selection()
    reader = ParamReader()
    for entry in entries.items():
        if entry.is_list:
            raise entry.mistake("An entry is a name, or has `bot` and `params` as keys.")
        group = None if entry.is_mapping else finder.catalog.group(entry.text())
        bots = _entrants_of(entry, file, finder, reader) if group is None else group
        for bot in bots:
            selection.add(bot, entry, is_in_group=group is not None)
        if len(selection.playing) > MAX_ENTRANTS:
            raise entry.mistake(f"A tournament can have at most {MAX_ENTRANTS:,} entrants.")
    return selection


def _refuse_excluded_yardsticks(file: TournamentFile, yardsticks: _Selection) -> None:
    """Raise if `exclude` names a yardstick. A group such as `builtin` just passes over them."""
    if "exclude" not in file.written:
        return
    for entry in file.written["exclude"].items():
        if fold(entry.text()) in yardsticks.playing:
            raise entry.mistake(f"{entry.text()} is a yardstick too. Take it out of one list.")


def _failures_to_report(
    entries: Value, catalog: Catalog, entrants: list[Entrant]
) -> list[NotLoaded]:
    """List the plugins that did not load, and the files that would have played if they had."""
    names = {fold(entry.text()) for entry in entries.items() if not entry.is_mapping}
    has_whole_folder = "all" in names or "folder" in names
    excused = catalog.excused_failures(names)
    stood_in_for = {bot.source.location for bot in entrants if bot.stand_in}
    failures = []
    for failure in catalog.not_loaded:
        if failure.stand_in:
            is_reported = failure.file in stood_in_for
        else:
            is_reported = has_whole_folder or failure.is_plugin or failure in excused
        if is_reported:
            failures.append(failure)
    return failures


def names_finalists(entry: Value) -> bool:
    """Whether an entry of `bots` is one such as `{top: 8, of: FILE}`."""
    return entry.is_mapping and any(fold(value.key) in ("top", "of") for _, value in entry.pairs())


def excluded_from(file: TournamentFile, finder: Finder) -> list[Entrant]:
    """List the bots that the file's `exclude` takes out."""
    rest = {key: value for key, value in file.written.items() if key != "exclude"}
    if rest == file.written:
        return []
    staying = {bot.name for bot in line_up(file, finder).bots}
    everyone = line_up(replace(file, written=rest), finder).bots
    return [bot for bot in everyone if bot.name not in staying]


def _entrants_of(
    entry: Value, file: TournamentFile, finder: Finder, reader: ParamReader
) -> Iterator[Entrant]:
    """Yield the entrants of one entry of `bots` that is not a group such as `all`."""
    catalog = finder.catalog
    if names_finalists(entry):
        yield from finder.finalists(entry, file)
        return
    parts = {"bot": entry}
    if entry.is_mapping:
        parts = entry.mapping(("bot", "name", "params", "sweep"))
    if "bot" not in parts:
        raise entry.mistake("This entry needs `bot:`, the name of the bot to play.")
    wanted = parts["bot"].text()
    with parts["bot"].blamed():
        if catalog.is_excused(wanted):
            return
        bots = _bots_named(parts["bot"], file, finder, reader, only_one="name" in parts)
    name = parts["name"].name() if "name" in parts else ""
    for bot in bots:
        for entrant in _variants_of(bot, name, parts, reader):
            if missing_params(entrant):
                raise entry.mistake(f"{missing_params(entrant)}. Give it under `params:`.")
            yield entrant


def _variants_of(
    bot: Entrant, name: str, parts: dict[str, Value], reader: ParamReader
) -> Iterator[Entrant]:
    """Yield the bot with an entry's `params`, once for each combination in its `sweep`.

    A label shows the swept values. It shows the `params` too, unless the entry gives a `name`.
    """
    params = read_params(bot, parts.get("params"), reader)
    sweep = {}
    for key, written in param_values(bot, parts.get("sweep")).items():
        sweep[key] = [read_param(bot, key, value, reader) for value in written.items()]
    in_both = sweep.keys() & params.keys()
    if in_both:
        raise parts["sweep"].mistake(f"{min(in_both)} is in both params and sweep.")
    size = prod(map(len, sweep.values()))
    if not 0 < size <= MAX_ENTRANTS:
        raise parts["sweep"].mistake(f"A sweep makes 1 to {MAX_ENTRANTS:,} entrants, not {size:,}.")
    for values in product(*sweep.values()):
        swept = dict(zip(sweep, values))
        if name:
            yield with_params(with_params(bot, params, name), swept)
        else:
            yield with_params(bot, params | swept)


def _bots_named(
    written: Value, file: TournamentFile, finder: Finder, reader: ParamReader, only_one: bool
) -> list[Entrant]:
    """Return the bots that an entry of `bots` names. With `only_one`, several are a mistake.

    The name is looked up in the catalog, or else read as `arena duel` would read it, such as a path
    or an earlier version.
    """
    catalog = finder.catalog
    wanted = written.text()
    given = getattr(written.node, "data", None)
    if isinstance(given, Given):
        return [find(finder, given.choice, reader)]
    try:
        return [catalog.find_one(wanted)] if only_one else catalog.find(wanted)
    except NoSuchBot:
        is_path_version_or_call = re.search(r"(?i)\.py\b|[/\\@]|\(.*=", wanted)
        if not is_path_version_or_call:
            raise
    home = file.settings.path.parent if file.settings.path else None
    with finder.named_by_the_file():
        bot = find(finder, wanted, reader, home)
    namesakes = [other for other in catalog.bots if fold(other.name) == fold(bot.name)]
    if not namesakes:
        return [bot]
    first = namesakes[0]
    if first.source.location == bot.source.location and first.version == bot.version:
        return namesakes
    # Another bot has its name, so it goes by what the file calls it.
    return [replace(bot, name=wanted[:200])]


def _names_excluded_by(entry: Value, chosen: list[Entrant], catalog: Catalog) -> list[str]:
    """Name the chosen entrants that one entry of `exclude` takes out.

    An entrant's name takes out that entrant. A bot's or a group's takes out all made from it.
    """
    name = entry.text()
    exact = called(name, chosen, lambda bot: Names(labels=(bot.name,)))
    if exact:
        return [bot.name for bot in exact]
    try:
        bots = catalog.group(name)
        if bots is None:
            bots = catalog.find(name)
    except NoSuchBot as error:
        raise entry.mistake(str(error)) from None
    except InputError:  # It did not load, so it is out already.
        return []
    origins = {bot.origin for bot in bots}
    return [bot.name for bot in chosen if bot.origin in origins]
