"""Who plays: a tournament file's `bots` and `exclude`, with `params` and `sweep`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from arena.catalog.catalog import NoSuchBot, Roster
from arena.config.file import Tournament
from arena.errors import InputError
from arena.hosting.entrant import Entrant, NotLoaded
from arena.parsing import Value
from arena.text import fold

MAX_ENTRANTS = 2000


def line_up(tournament: Tournament, roster: Roster) -> Roster:
    """The entrants in the order written, and what had to be left out."""
    written = tournament.written
    entries = written.get("bots") or Value.of("all", "bots")
    chosen: dict[str, Entrant] = {}
    unfit: dict[str, Entrant] = {}
    for entry in entries.items():
        group = None if entry.is_mapping else roster.group(entry.text())
        for bot in _entrants(entry, roster) if group is None else group:
            if missing_params(bot):
                unfit[bot.name] = bot
            elif chosen.setdefault(fold(bot.name), bot).identity != bot.identity:
                raise entry.mistake(f"Two different bots are called '{bot.name}'. Use `name:`.")
        if len(chosen) > MAX_ENTRANTS:
            raise entry.mistake(f"A tournament can have at most {MAX_ENTRANTS:,} entrants.")
    field = Roster([*chosen.values(), *unfit.values()], [])
    for entry in written["exclude"].items() if "exclude" in written else ():
        for name in _excluded(entry, field, roster):
            chosen.pop(fold(name), None)
            unfit.pop(name, None)
    playing = {(bot.source, bot.own_name) for bot in chosen.values()}
    left_out = [
        NotLoaded(bot.source.location, missing_params(bot))
        for bot in unfit.values()
        if (bot.source, bot.own_name) not in playing
    ]
    invited = {fold(entry.text()) for entry in entries.items() if not entry.is_mapping}
    broken = [
        each
        for each in roster.not_loaded
        if invited & {"all", "folder"} or each.file.startswith("plugin ")
    ]
    return Roster(list(chosen.values()), broken + left_out)


def with_params(bot: Entrant, params: dict[str, Any], name: str = "") -> Entrant:
    listed = ", ".join(f"{key}={value}" for key, value in params.items())
    name = name or (f"{bot.name}({listed})"[:200] if params else bot.name)
    return replace(bot, name=name, params=bot.params | params)


def read_params(bot: Entrant, value: Value | None) -> dict[str, Any]:
    parts = _parts(bot, value).items()
    return {key: part.anything(bot.takes.get(key, "")) for key, part in parts}


def missing_params(bot: Entrant) -> str:
    missing = [key for key in bot.required if key not in bot.params]
    return f"{bot.own_name} needs a value for {', '.join(missing)}" if missing else ""


def _entrants(entry: Value, roster: Roster) -> Iterator[Entrant]:
    parts = (
        entry.mapping(("bot", "name", "params", "sweep")) if entry.is_mapping else {"bot": entry}
    )
    if "bot" not in parts:
        raise entry.mistake("This entry needs `bot:`, the name of the bot to play.")
    wanted = parts["bot"].text()
    with parts["bot"].blamed():
        found = [roster.find_one(wanted)] if "name" in parts else roster.find(wanted)
    name = parts["name"].name() if "name" in parts else ""
    for bot in found:
        params = read_params(bot, parts.get("params"))
        swept = {
            key: [each.anything(bot.takes.get(key, "")) for each in values.items()]
            for key, values in _parts(bot, parts.get("sweep")).items()
        }
        if both := swept.keys() & params.keys():
            raise parts["sweep"].mistake(f"{min(both)} is in both params and sweep.")
        if not 0 < (size := prod(map(len, swept.values()))) <= MAX_ENTRANTS:
            raise parts["sweep"].mistake(
                f"A sweep makes 1 to {MAX_ENTRANTS:,} entrants, not {size:,}."
            )
        base = with_params(bot, params if name else {}, name)
        for values in product(*swept.values()):
            entrant = with_params(base, ({} if name else params) | dict(zip(swept, values)))
            if missing := missing_params(entrant):
                raise entry.mistake(f"{missing}. Give it under `params:`.")
            yield entrant


def _parts(bot: Entrant, value: Value | None) -> dict[str, Value]:
    if value is None or not (pairs := value.pairs()):
        return {}
    if not bot.takes:
        raise pairs[0][0].mistake(f"{bot.name} takes no parameters.")
    known = [key for key in bot.takes if key != "*"]
    if "*" in bot.takes:
        known = [part.key for _, part in pairs] + known
    return value.mapping(known, keep_empty=True)


def _excluded(entry: Value, field: Roster, roster: Roster) -> list[str]:
    """An entrant's name takes out that entrant; a bot's or a group's takes out all made from it."""
    name = entry.text()
    if exact := [bot.name for bot in field.bots if fold(bot.name) == fold(name)]:
        return exact
    try:
        group = roster.group(name)
        bots = {(b.source, b.own_name) for b in (roster.find(name) if group is None else group)}
    except NoSuchBot as error:
        raise entry.mistake(str(error)) from None
    except InputError:  # It did not load, so it is out already.
        return []
    return [bot.name for bot in field.bots if (bot.source, bot.own_name) in bots]
