"""Choosing a tournament file's format and reading its options, once the field is known."""

import random
from contextlib import suppress
from functools import partial
from typing import Any

from arena.config.file import TournamentFile
from arena.config.keys import FORMAT_KEYS
from arena.config.parsing import ParamReader, Value
from arena.entrants.field import Field
from arena.errors import InputError
from arena.plugins.manager import Plugins
from arena.text import count, fold_key, suggest
from arena.tournament.formats import FORMATS, Format
from arena.tournament.formats.base import MAX_MATCHES, check_schedule
from arena.tournament.spec import ChosenFormat

MAX_GAMES = 1_000_000_000
_MAX_TIEBREAKS = 100


def choose_format(file: TournamentFile, field: Field) -> ChosenFormat:
    """Every mistake in it is found here, before anything is played or stored."""
    written, settings, players = file.written, file.settings, file.settings.players
    formats = Plugins().named(
        "arena_formats",
        FORMATS,
        lambda value: isinstance(value, type) and issubclass(value, Format),
    )
    name = written["format"].choice(formats) if "format" in written else "round-robin"
    options = _options(file, name, formats, field)
    make = partial(formats[name], [bot.key for bot in field.entrants], players, options)
    with file.top.blamed(written):
        if players not in formats[name].table_sizes:
            sizes = " or ".join(map(str, formats[name].table_sizes))
            message = f"The format {name} needs {sizes} players at a table, not {players}."
            raise InputError(message, "players")
        if len(field.entrants) < players:
            broken = "".join(f" {e.file} did not load: {e.error}." for e in field.not_loaded[:3])
            have = count(len(field.entrants), "bot")
            raise InputError(f"A table needs {players} bots, not {have}.{broken}", "bots")
        matches = make(random.Random(0)).match_count() or 1
        check_schedule(matches)
        games = matches * settings.games
        if games > MAX_GAMES:
            raise InputError(f"That is {games:,} games, and the limit is {MAX_GAMES:,}.", "games")
    return ChosenFormat(name, make, options, file.format_keys)


def _options(
    file: TournamentFile, name: str, formats: dict[str, type[Format]], field: Field
) -> dict[str, Any]:
    written = {key: file.written[key] for key in FORMAT_KEYS if key in file.written}
    if "options" in file.written:
        written |= {fold_key(value.key): value for _, value in file.written["options"].pairs()}
    takes = {fold_key(key): key for key in formats[name].takes}
    options: dict[str, Any] = {}
    for key, value in written.items():
        if key not in takes:
            owners = [other for other, each in formats.items() if key in each.takes]
            if owners:
                typed = f"format: {owners[0]}" if value.has_lines else f"format={owners[0]!r}"
                hint = f" Did you mean `{typed}`?"
            else:
                hint = suggest(key, takes)
            raise value.mistake(f"The format {name} takes no '{key}'.{hint}")
        if name in FORMATS:
            options[key] = _built_in_option(key, value, field)
        else:
            options[takes[key]] = _plugin_option(key, value, field)
    return options


def _plugin_option(key: str, value: Value, field: Field) -> object:
    """A plugin may use one of Arena's keys in Arena's sense, or in its own."""
    if key in FORMAT_KEYS:
        with suppress(InputError):
            return _built_in_option(key, value, field)
    return ParamReader().read(value, key)


def _built_in_option(key: str, value: Value, field: Field) -> object:
    if key == "challengers":
        return list(dict.fromkeys(name for each in value.items() for name in _names(each, field)))
    if key == "tiebreaks":
        return value.whole(0, _MAX_TIEBREAKS)
    return value.choice(("listed", "random")) if key == "seeding" else value.whole(1, MAX_MATCHES)


def _names(entry: Value, field: Field) -> list[str]:
    name = entry.text()
    with entry.blamed():
        return field.keys_called(name)
