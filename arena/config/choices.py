"""Finding the bot that a person or a script names."""

import inspect
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena import strategies
from arena.catalog.catalog import Roster, installed_bot, numbered, without_bases
from arena.catalog.discovery import discover_one, entrant_from
from arena.catalog.folder import MANIFEST, is_submission
from arena.config.lineup import missing_params, read_params, with_params
from arena.errors import InputError
from arena.game.bot import Bot
from arena.hosting.entrant import Entrant, NotLoaded, Source
from arena.hosting.inside.loading import describe, is_bot
from arena.parsing import Value, parse_yaml
from arena.text import fold
from arena.tournament.venue import Venue

BotChoice = str | os.PathLike[str] | Bot | type[Bot] | dict[str, Any] | tuple[Any, dict[str, Any]]
"""A name or a file, perhaps as `Threshold(points=300)`; a class; an instance; or one of those
with parameters, as `(bot, params)` or as an entry of a tournament file's `bots`."""


def pick(venue: Venue, *choices: BotChoice) -> list[Entrant]:
    """One entrant for each choice, under different names."""
    bots = [_one(venue, choice) for choice in choices]
    names = [bot.name for bot in bots]
    for at, choice in enumerate(choices):  # Two versions of one class go by their files.
        if names.count(names[at]) > 1 and isinstance(choice, str | os.PathLike):
            bots[at] = replace(bots[at], name=os.fspath(choice))
    return numbered(bots)


def pick_all(venue: Venue, choice: str) -> list[Entrant]:
    """As `pick`, but a file may hold several bots."""
    return _in_file(venue, Path(choice)).bots if _is_path(choice) else pick(venue, choice)


def pick_playable(venue: Venue, choice: str) -> list[Entrant]:
    """As `pick_all`, without those that need parameters, unless that leaves none."""
    bots = pick_all(venue, choice)
    return [bot for bot in bots if not missing_params(bot)] or [_complete(bots[0])]


def needs_our_process(choice: object) -> bool:
    """A script's own class or instance exists only in the script's process."""
    if isinstance(choice, dict | tuple):
        return needs_our_process(choice.get("bot") if isinstance(choice, dict) else choice[0])
    kind = choice if isinstance(choice, type) else type(choice)
    return issubclass(kind, Bot) and not kind.__module__.startswith("arena.strategies.")


def _one(venue: Venue, choice: BotChoice) -> Entrant:
    if isinstance(choice, dict):
        if "bot" not in choice or choice.keys() - {"bot", "params", "name"}:
            raise InputError("A bot as a dict has `bot`, and may have `params` and `name`.")
        bot = _with_values(_plain(venue, choice["bot"]), choice.get("params", {}))
        bot = replace(bot, name=choice.get("name", bot.name))
    elif isinstance(choice, tuple):
        bot = _with_values(_plain(venue, choice[0]), choice[1])
    else:
        bot = _plain(venue, choice)
    return _complete(bot)


def _complete(bot: Entrant) -> Entrant:
    """The same bot, unless it lacks a parameter that it needs."""
    if missing := missing_params(bot):
        raise InputError(f"{missing}, as in '{bot.own_name}({bot.required[0]}=...)'.")
    return bot


def _with_values(bot: Entrant, params: dict[str, Any]) -> Entrant:
    """A script's values are taken as they are; only the keys need checking."""
    keys = read_params(bot, Value.of(dict.fromkeys(params), bot.name))
    return with_params(bot, dict(zip(keys, params.values())))


def _plain(venue: Venue, choice: Any) -> Entrant:
    if isinstance(choice, Bot):
        return _with_values(_plain(venue, type(choice)), _arguments(choice))
    if is_bot(choice):
        if not needs_our_process(choice):
            return installed_bot(choice)
        source = Source("object", choice.__qualname__, os.urandom(8).hex(), bot_class=choice)
        return entrant_from(source, describe(choice))
    if not isinstance(choice, str | os.PathLike):
        raise InputError(f"{choice!r} is not a bot, a bot's name or a bot's file.")
    text = os.fspath(choice)
    if not _is_path(text) and (call := re.fullmatch(r"(.+?)\((.*=.*|)\)", text)):
        bot = _plain(venue, call[1].strip())
        written = parse_yaml(f"{{{call[2].replace('=', ': ')}}}", text, has_lines=False)
        return with_params(bot, read_params(bot, written))
    file, _, name = text.rpartition(":")
    if file.lower().endswith(".py"):
        return _in_file(venue, Path(file)).find_one(name)
    for built_in in strategies.__all__:  # No need to load the folder, perhaps in this process.
        if fold(built_in) == fold(text):
            return installed_bot(getattr(strategies, built_in))
    if not _is_path(text):
        return venue.roster.find_one(text)
    bots = without_bases(_in_file(venue, Path(text)).bots)
    if len(bots) > 1:
        raise InputError(f"{text} holds several bots. Name one, as in {text}:{bots[0].name}.")
    return bots[0]


def _in_file(venue: Venue, path: Path) -> Roster:
    folder = venue.tournament.bots_dir
    if not path.exists() and folder and (folder / path).exists():
        path = folder / path
    if path.name in ("__init__.py", MANIFEST):
        path = path.absolute().parent
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if not is_submission(path):
        raise InputError(f"{path} is not a .py file, or a folder with __init__.py or {MANIFEST}.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 (A link keeps its own name.)
    at_home = folder is not None and path.parent.resolve() == folder.resolve()
    found = discover_one(venue.host, path, venue.hidden, at_home)
    for each in found:
        if isinstance(each, NotLoaded):
            raise InputError(f"{path.name} did not load: {each.error}\n{each.traceback}".strip())
    return Roster([each for each in found if isinstance(each, Entrant)], [])


def _arguments(bot: Bot) -> dict[str, Any]:
    args, kwargs = bot._arena_arguments
    names = list(inspect.signature(type(bot).__init__).parameters)[1:]
    return dict(zip(names, args)) | kwargs


def _is_path(text: str) -> bool:
    return text.lower().endswith(".py") or (
        any(mark in text for mark in ("/", os.sep)) and os.path.exists(text)  # noqa: PTH110
    )
