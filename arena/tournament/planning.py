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
    """Return the file's format with its options.

    Every mistake in them is found here, before anything is played or stored.
    """
    written = file.written
    players = file.settings.players
    formats = Plugins().named("arena_formats", FORMATS, _is_format)
    name = written["format"].choice(formats) if "format" in written else "round-robin"
    options = _read_options(file, name, formats, field)
    make = partial(formats[name], [bot.key for bot in field.entrants], players, options)
    with file.top.blamed(written):
        _check_yardsticks(name, field)
        _check_table_size(name, formats[name], players)
        _check_enough_bots(field, players)
        matches = make(random.Random(0)).match_count() or 1
        check_schedule(matches)
        games = matches * file.settings.games
        if games > MAX_GAMES:
            raise InputError(f"That is {games:,} games, and the limit is {MAX_GAMES:,}.", "games")
    return ChosenFormat(name, make, options, file.format_keys)


def _is_format(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Format)


def _check_yardsticks(name: str, field: Field) -> None:
    """Refuse yardsticks outside a round robin, and a field that has nothing else."""
    yardsticks = [bot for bot in field.entrants if bot.yardstick]
    if yardsticks and name != "round-robin":
        raise InputError(
            f"The format {name} cannot have yardsticks, since they could not play everyone without "
            "changing who meets whom. Only round-robin can.",
            "yardsticks",
        )
    if yardsticks and len(yardsticks) == len(field.entrants):
        message = "There are only yardsticks, so nobody can be ranked. Put a bot in bots/."
        raise InputError(message + _why_some_are_missing(field), "yardsticks")


def _check_table_size(name: str, format_: type[Format], players: int) -> None:
    if players not in format_.table_sizes:
        sizes = " or ".join(map(str, format_.table_sizes))
        message = f"The format {name} needs {sizes} players at a table, not {players}."
        raise InputError(message, "players")


def _check_enough_bots(field: Field, players: int) -> None:
    if len(field.entrants) < players:
        bots = count(len(field.entrants), "bot")
        message = f"A table needs {players} bots, not {bots}."
        raise InputError(message + _why_some_are_missing(field), "bots")


def _why_some_are_missing(field: Field) -> str:
    """Return a sentence, with a leading space, for each of the first files that did not load."""
    return "".join(f" {bad.file} did not load: {bad.error}." for bad in field.not_loaded[:3])


def _read_options(
    file: TournamentFile, name: str, formats: dict[str, type[Format]], field: Field
) -> dict[str, Any]:
    """Return the options that the file gives the named format, at its top or under `options`."""
    written = {key: file.written[key] for key in FORMAT_KEYS if key in file.written}
    if "options" in file.written:
        written |= {fold_key(value.key): value for _, value in file.written["options"].pairs()}
    spellings = {fold_key(key): key for key in formats[name].takes}
    options: dict[str, Any] = {}
    for key, value in written.items():
        if key not in spellings:
            hint = _other_format_hint(key, value, formats) or suggest(key, spellings)
            raise value.mistake(f"The format {name} takes no '{key}'.{hint}")
        if name in FORMATS:
            options[key] = _built_in_option(key, value, field)
        else:
            options[spellings[key]] = _plugin_option(key, value, field)
    return options


def _other_format_hint(key: str, value: Value, formats: dict[str, type[Format]]) -> str:
    """Return a sentence that suggests the first format that takes this option, or "" if none."""
    owners = [name for name, format_ in formats.items() if key in format_.takes]
    if not owners:
        return ""
    typed = f"format: {owners[0]}" if value.has_lines else f"format={owners[0]!r}"
    return f" Did you mean `{typed}`?"


def _plugin_option(key: str, value: Value, field: Field) -> object:
    """Read an option of a plugin's format, which may give one of Arena's keys its own meaning."""
    if key in FORMAT_KEYS:
        with suppress(InputError):
            return _built_in_option(key, value, field)
    return ParamReader().read(value, key)


def _built_in_option(key: str, value: Value, field: Field) -> object:
    """Check and return the value of an option that one of the built-in formats takes."""
    if key == "challengers":
        challengers = []
        for entry in value.items():
            challengers += _keys_named_by(entry, field)
        return list(dict.fromkeys(challengers))
    if key == "tiebreaks":
        return value.whole(0, _MAX_TIEBREAKS)
    if key == "seeding":
        return value.choice(("listed", "random"))
    # The options that remain are `rounds` and `tables`.
    return value.whole(1, MAX_MATCHES)


def _keys_named_by(entry: Value, field: Field) -> list[str]:
    """Return the keys of the entrants that a name or a group in the tournament file means."""
    name = entry.text()
    with entry.blamed():
        return field.keys_called(name)
