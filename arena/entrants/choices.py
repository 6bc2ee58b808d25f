"""This module finds the bot that a person or a script names."""

import inspect
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena import strategies
from arena.arguments import argument
from arena.config.parsing import ParamReader, Value, parse_yaml
from arena.config.settings import Settings
from arena.entrants.catalog import Catalog, numbered, without_bases
from arena.entrants.discovery import Finder, entrant_of, installed_bot
from arena.entrants.earlier_versions import stored_version
from arena.entrants.folder import MANIFEST, is_submission
from arena.entrants.params import missing_params, read_params, with_params
from arena.errors import InputError
from arena.game.bot import Bot, seeded_bot
from arena.game.entrant import Entrant, Source
from arena.game.limits import Isolation
from arena.hosting.inside.loading import NoBot, describe, is_bot
from arena.naming import Names, called
from arena.news import note
from arena.text import listed

BotChoice = str | os.PathLike[str] | Bot | type[Bot] | dict[str, Any] | tuple[Any, dict[str, Any]]
"""A bot can be chosen by its name or its file, perhaps as `Threshold(points=300)`, or be given as a
class or an instance. Any of those can have parameters, as `(bot, params)` or as an entry of a
tournament file's `bots`."""

_NOT_A_BOT = f"is not a .py file, or a folder with __init__.py or {MANIFEST}."


class Given:
    """This wraps a class, an instance or `(bot, params)`, where a file would have a bot's name."""

    def __init__(self, choice: Any) -> None:
        self.choice = choice

    def __repr__(self) -> str:
        return f"the script's bot {id(self)}"


def pick(finder: Finder, *choices: BotChoice) -> list[Entrant]:
    """Return one entrant for each choice, each under a name of its own."""
    # This comes before any name is looked up, since that runs the whole bots folder.
    for choice in choices:
        if isinstance(choice, str | os.PathLike):
            _refuse_other_files(os.fspath(choice))
    reader = ParamReader()
    bots = [complete(find(finder, choice, reader)) for choice in choices]
    names = [bot.name for bot in bots]
    renamed = []
    for bot, choice in zip(bots, choices):
        # Two versions of one class go by their files.
        if names.count(bot.name) > 1 and isinstance(choice, str | os.PathLike):
            bot = replace(bot, name=os.fspath(choice))
        renamed.append(bot)
    return numbered(renamed)


def pick_incomplete(finder: Finder, choice: BotChoice) -> Entrant:
    """Return the entrant for one choice, even if it lacks a parameter that it needs."""
    if isinstance(choice, str | os.PathLike):
        _refuse_other_files(os.fspath(choice))
    return find(finder, choice, ParamReader())


def as_entries(bots: object) -> object:
    """Turn a script's `bots` into a file's entries. What no file can hold is wrapped in `Given`."""
    if isinstance(bots, Mapping):
        entry = dict(bots)
        if "bot" in entry:
            entry["bot"] = as_entries(entry["bot"])
        return entry
    if _is_bot_with_params(bots):
        return Given(bots)
    if isinstance(bots, list | tuple):
        return list(map(as_entries, bots))
    if isinstance(bots, os.PathLike) and Path(bots).exists():
        return str(Path(bots).absolute())
    if isinstance(bots, Bot) or is_bot(bots):
        return Given(bots)
    return bots


def _is_bot_with_params(choice: object) -> bool:
    """Whether a value is `(bot, params)`, and not two entries of which the second is a dict."""
    if not isinstance(choice, tuple) or len(choice) != 2:
        return False
    second = choice[1]
    return isinstance(second, dict) and "bot" not in second and "top" not in second


def complete(bot: Entrant) -> Entrant:
    """Return the bot as it is. Raises `InputError` if it lacks a parameter that it needs."""
    if missing_params(bot):
        example = f"{bot.info.name}({bot.info.required[0]}=...)"
        raise InputError(f"{missing_params(bot)}, as in '{example}'.")
    return bot


def needs_our_process(choice: object) -> bool:
    """Whether a choice has a script's own class or instance, which only its process knows."""
    if isinstance(choice, dict):
        return needs_our_process(choice.get("bot"))
    if isinstance(choice, list | tuple):
        return any(map(needs_our_process, choice))
    kind = choice if isinstance(choice, type) else type(choice)
    return issubclass(kind, Bot) and not kind.__module__.startswith("arena.strategies.")


def with_isolation_for(bots: object, settings: Settings, is_chosen: bool) -> Settings:
    """Return the settings with isolation `none` if one of the bots is a script's own class.

    Raises `InputError` if there is such a bot, and another isolation `is_chosen`.
    """
    if not needs_our_process(bots):
        return settings
    if is_chosen and settings.isolation is not Isolation.NONE:
        raise InputError(
            "A class that a script defines can only play with isolation='none'. "
            "To isolate it, put it in a file of its own and pass that file's path."
        )
    return replace(
        settings,
        isolation=Isolation.NONE,
        isolation_is_chosen=settings.isolation is Isolation.NONE,
        expects_handed_in=settings.expects_handed_in or settings.isolation.is_sandbox,
    )


def is_path(text: str) -> bool:
    """Whether a choice names a whole file or folder, and not a bot."""
    if text.lower().endswith(".py"):
        return True
    has_folder = "/" in text or os.sep in text
    return has_folder and os.path.exists(text)  # noqa: PTH110


def submission_at(finder: Finder, text: str) -> Path:
    """Return the absolute path of the submission that someone typed. Raises if there is none."""
    path = Path(text)
    folder = finder.settings.bots_dir
    if not path.exists() and folder and (folder / path).exists():
        path = folder / path
    if path.name in ("__init__.py", MANIFEST):
        path = path.absolute().parent
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if not is_submission(path):
        _refuse_other_files(text)
        raise InputError(f"{path} {_NOT_A_BOT}")
    return Path(os.path.abspath(path))  # noqa: PTH100 (A link keeps its own name.)


def bots_in(
    finder: Finder, path: Path, name_by: str = "class", origin: Path | None = None
) -> list[Entrant]:
    """List the bots of one submission, which may be a copy of `origin`.

    If it does not load, this raises an `InputError` with the reason.
    """
    catalog = finder.in_file(path, name_by, origin)
    if catalog.not_loaded:
        failure = catalog.not_loaded[0]
        name = (origin or path).name
        raise InputError(f"{name} did not load: {failure.error}\n{failure.traceback}".strip())
    return catalog.bots


def only_bot_of(bots: list[Entrant], typed: str) -> Entrant:
    """Return a submission's only bot, or raise if it has several. `typed` is its path."""
    bots = without_bases(bots)
    if len(bots) > 1:
        raise InputError(f"{typed} holds several bots. Name one, as in {typed}:{bots[0].name}.")
    return bots[0]


def _refuse_other_files(text: str) -> None:
    """Raise if a text names a tournament file, or another file that cannot be a bot."""
    path = Path(text)
    if path.name == MANIFEST:
        return
    if path.suffix.lower() in (".yaml", ".yml"):
        given = argument("rules", text, flag="--tournament")
        raise InputError(f"{text} is not a bot. Name a bot, and give the tournament as `{given}`.")
    if path.suffix.lower() not in ("", ".py") and os.path.isfile(text):  # noqa: PTH113
        raise InputError(f"{text} {_NOT_A_BOT}")


def _find_entry(finder: Finder, entry: dict[str, Any], reader: ParamReader) -> Entrant:
    """Find the bot of a dict with `bot`, and perhaps `params` and `name`."""
    if "bot" not in entry or entry.keys() - {"bot", "params", "name"}:
        raise InputError("A bot as a dict has `bot`, and may have `params` and `name`.")
    bot = find(finder, entry["bot"], reader)
    bot = _with_values(bot, entry.get("params", {}))
    return replace(bot, name=entry.get("name", bot.name))


def _warn_of_changes(bot: Bot) -> None:
    """Warn of attributes that were set on an instance, which are lost as each game builds one."""
    fresh = vars(seeded_bot(type(bot), bot._arena_used_seed, bot._arena_arguments))
    changed = []
    for name, value in vars(bot).items():
        if name == "rng" or name.startswith("_"):
            continue
        is_comparable = isinstance(value, int | float | str | list | dict | tuple)
        if name not in fresh or (is_comparable and repr(value) != repr(fresh[name])):
            changed.append(f"self.{name}")
    if changed:
        note(
            f"Warning: each game builds a new {bot.name} from this one's arguments, so what is "
            f"now in {listed(changed)} will not be used. Pass values to __init__."
        )


def _with_values(bot: Entrant, params: dict[str, Any]) -> Entrant:
    """Give a bot a script's parameters. The keys are checked, and the values taken as they are."""
    keys = read_params(bot, Value.of(dict.fromkeys(params), bot.name), ParamReader())
    return with_params(bot, dict(zip(keys, params.values())))


def find(finder: Finder, choice: Any, reader: ParamReader, home: Path | None = None) -> Entrant:
    """Find the bot that a choice names, even if it lacks a parameter. Paths start at `home`."""
    if isinstance(choice, dict):
        return _find_entry(finder, choice, reader)
    if isinstance(choice, tuple):
        return _with_values(find(finder, choice[0], reader), choice[1])
    if isinstance(choice, Bot):
        return _entrant_of_instance(finder, choice, reader)
    if is_bot(choice):
        return _entrant_of_class(choice)
    if isinstance(choice, str | os.PathLike):
        return _find_text(finder, os.fspath(choice), reader, home)
    raise InputError(f"{choice!r} is not a bot, a bot's name or a bot's file.")


def _entrant_of_instance(finder: Finder, bot: Bot, reader: ParamReader) -> Entrant:
    """Make an entrant of an instance's class, with the arguments that the instance was given."""
    args, kwargs = bot._arena_arguments
    with suppress(Exception):  # If it cannot be built again, its games will say so.
        _warn_of_changes(bot)
    names_after_self = list(inspect.signature(type(bot).__init__).parameters)[1:]
    params = dict(zip(names_after_self, args)) | kwargs
    return _with_values(find(finder, type(bot), reader), params)


def _entrant_of_class(bot_class: Any) -> Entrant:
    """Make an entrant of a bot's class, which is a built-in one or a script's own."""
    if not needs_our_process(bot_class):
        return installed_bot(bot_class)
    # A script's class has no files to hash, so it gets a random digest.
    source = Source("object", bot_class.__qualname__, os.urandom(8).hex(), bot_class=bot_class)
    try:
        return entrant_of(source, describe(bot_class))
    except NoBot as error:
        raise InputError(f"{error}.") from None


def _find_text(finder: Finder, text: str, reader: ParamReader, home: Path | None) -> Entrant:
    """Find the bot of `Name(key=value)`, `Name@edition`, `file.py:Name`, a name or a path."""
    call = re.fullmatch(r"(.+?)\((.*=.*|)\)", text)
    if call and not is_path(text):
        bot = _find_text(finder, call[1].strip(), reader, home)
        pairs = call[2].replace("=", ": ")
        written = parse_yaml("{" + pairs + "}", text, has_lines=False)
        return with_params(bot, read_params(bot, written, reader))
    if home:
        text = _seen_from(home, text)
    if "@" in text[1:] and not os.path.exists(text):  # noqa: PTH110
        try:
            return stored_version(finder, text)
        except InputError:
            # A bot of today may have an @ in its label.
            if not called(text, finder.catalog.bots, lambda bot: Names(labels=(bot.name,))):
                raise
    file, _, name = text.rpartition(":")
    if file.lower().endswith(".py"):
        bots = bots_in(finder, submission_at(finder, file))
        return Catalog(bots, []).find_one(name)
    built_in = called(text, strategies.__all__, lambda name: Names(labels=(name,)))
    if built_in:  # There is then no need to load the bots folder.
        return installed_bot(getattr(strategies, built_in[0]))
    if not is_path(text):
        return finder.catalog.find_one(text)
    bots = bots_in(finder, submission_at(finder, text))
    return only_bot_of(bots, text)


def _seen_from(home: Path, text: str) -> str:
    """Put `home` before a text that names a file or folder there. Leave any other as it is."""
    path = text.replace("\\", "/")
    without_bot_name = re.sub(r"(?i)(?<=\.py):.*", "", path)
    if (home / without_bot_name).exists() and "@" not in text:
        return str(home / path)
    return text
