"""Finding the bot that a person or a script names."""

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
"""A name or a file, perhaps as `Threshold(points=300)`; a class; an instance; or one of those
with parameters, as `(bot, params)` or as an entry of a tournament file's `bots`."""

_NOT_A_BOT = f"is not a .py file, or a folder with __init__.py or {MANIFEST}."


class Given:
    """A class, an instance or `(bot, params)`, where a tournament file would have a name."""

    def __init__(self, choice: Any) -> None:
        self.choice = choice

    def __repr__(self) -> str:
        return f"the script's bot {id(self)}"


def pick(finder: Finder, *choices: BotChoice) -> list[Entrant]:
    """One entrant for each choice, under different names."""
    for choice in choices:  # Before any name is looked up, since that runs the whole bots folder.
        if isinstance(choice, str | os.PathLike):
            _refuse_other_files(os.fspath(choice))
    reader = ParamReader()
    bots = [complete(_with_its_params(finder, choice, reader)) for choice in choices]
    names = [bot.name for bot in bots]
    for at, choice in enumerate(choices):  # Two versions of one class go by their files.
        if names.count(names[at]) > 1 and isinstance(choice, str | os.PathLike):
            bots[at] = replace(bots[at], name=os.fspath(choice))
    return numbered(bots)


def pick_incomplete(finder: Finder, choice: BotChoice) -> Entrant:
    """As `pick` for one bot, which may lack a parameter that it needs."""
    if isinstance(choice, str | os.PathLike):
        _refuse_other_files(os.fspath(choice))
    return find(finder, choice, ParamReader())


def as_entries(bots: object) -> object:
    """A script's `bots`, with what only a script can give wrapped in `Given`."""
    if isinstance(bots, Mapping):
        return {key: as_entries(v) if key == "bot" else v for key, v in bots.items()}
    has_params = isinstance(bots, tuple) and len(bots) == 2 and isinstance(bots[1], dict)
    if has_params and not {"bot", "top"} & bots[1].keys():  # type: ignore[index]
        return Given(bots)
    if isinstance(bots, list | tuple):
        return list(map(as_entries, bots))
    if isinstance(bots, os.PathLike) and Path(bots).exists():
        return str(Path(bots).absolute())
    return Given(bots) if isinstance(bots, Bot) or is_bot(bots) else bots


def complete(bot: Entrant) -> Entrant:
    """The same bot, unless it lacks a parameter that it needs."""
    if missing_params(bot):
        example = f"{bot.info.name}({bot.info.required[0]}=...)"
        raise InputError(f"{missing_params(bot)}, as in '{example}'.")
    return bot


def needs_our_process(choice: object) -> bool:
    """A script's own class or instance exists only in the script's process."""
    if isinstance(choice, dict):
        return needs_our_process(choice.get("bot"))
    if isinstance(choice, list | tuple):
        return any(map(needs_our_process, choice))
    kind = choice if isinstance(choice, type) else type(choice)
    return issubclass(kind, Bot) and not kind.__module__.startswith("arena.strategies.")


def with_isolation_for(bots: object, settings: Settings, is_chosen: bool) -> Settings:
    """A script's own class plays with isolation `none`, unless another `is_chosen`."""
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
    has_folder = any(mark in text for mark in ("/", os.sep))
    return text.lower().endswith(".py") or (has_folder and os.path.exists(text))  # noqa: PTH110


def submission_at(finder: Finder, text: str) -> Path:
    """The absolute path of the file or folder that someone typed."""
    path, folder = Path(text), finder.settings.bots_dir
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
    """The bots of one submission, or the reason why it has none. It may be a copy of `origin`."""
    found = finder.in_file(path, name_by, origin)
    for each in found.not_loaded:
        raise InputError(
            f"{(origin or path).name} did not load: {each.error}\n{each.traceback}".strip()
        )
    return found.bots


def only_bot_of(bots: list[Entrant], typed: str) -> Entrant:
    """Of one submission's bots. `typed` is its path."""
    bots = without_bases(bots)
    if len(bots) > 1:
        raise InputError(f"{typed} holds several bots. Name one, as in {typed}:{bots[0].name}.")
    return bots[0]


def _refuse_other_files(text: str) -> None:
    path = Path(text)
    if path.name == MANIFEST:
        return
    if path.suffix.lower() in (".yaml", ".yml"):
        given = argument("rules", text, flag="--tournament")
        raise InputError(f"{text} is not a bot. Name a bot, and give the tournament as `{given}`.")
    if path.suffix.lower() not in ("", ".py") and os.path.isfile(text):  # noqa: PTH113
        raise InputError(f"{text} {_NOT_A_BOT}")


def _with_its_params(finder: Finder, choice: BotChoice, reader: ParamReader) -> Entrant:
    if isinstance(choice, dict):
        if "bot" not in choice or choice.keys() - {"bot", "params", "name"}:
            raise InputError("A bot as a dict has `bot`, and may have `params` and `name`.")
        bot = _with_values(find(finder, choice["bot"], reader), choice.get("params", {}))
        return replace(bot, name=choice.get("name", bot.name))
    if isinstance(choice, tuple):
        return _with_values(find(finder, choice[0], reader), choice[1])
    return find(finder, choice, reader)


def _warn_of_changes(bot: Bot) -> None:
    """Each game builds its own instance, so what was set on this one afterwards is lost."""
    built = vars(seeded_bot(type(bot), bot._arena_used_seed, bot._arena_arguments))
    changed = [
        name
        for name, value in vars(bot).items()
        if name != "rng"
        and not name.startswith("_")
        and (
            name not in built
            or (
                isinstance(value, int | float | str | list | dict | tuple)
                and repr(value) != repr(built[name])
            )
        )
    ]
    if changed:
        note(
            f"Warning: each game builds a new {bot.name} from this one's arguments, so what is "
            f"now in {listed([f'self.{name}' for name in changed])} will not be used. "
            "Pass values to __init__."
        )


def _with_values(bot: Entrant, params: dict[str, Any]) -> Entrant:
    """A script's values are taken as they are; only the keys need checking."""
    keys = read_params(bot, Value.of(dict.fromkeys(params), bot.name), ParamReader())
    return with_params(bot, dict(zip(keys, params.values())))


def find(finder: Finder, choice: Any, reader: ParamReader, home: Path | None = None) -> Entrant:
    """The bot that a choice names, whether or not it lacks a parameter. Paths start at `home`."""
    if isinstance(choice, dict | tuple):
        return _with_its_params(finder, choice, reader)
    if isinstance(choice, Bot):
        args, kwargs = choice._arena_arguments
        with suppress(Exception):  # If it cannot be built again, its games will say so.
            _warn_of_changes(choice)
        names = list(inspect.signature(type(choice).__init__).parameters)[1:]
        return _with_values(find(finder, type(choice), reader), dict(zip(names, args)) | kwargs)
    if is_bot(choice):
        if not needs_our_process(choice):
            return installed_bot(choice)
        source = Source("object", choice.__qualname__, os.urandom(8).hex(), bot_class=choice)
        try:
            return entrant_of(source, describe(choice))
        except NoBot as error:
            raise InputError(f"{error}.") from None
    if not isinstance(choice, str | os.PathLike):
        raise InputError(f"{choice!r} is not a bot, a bot's name or a bot's file.")
    text = os.fspath(choice)
    call = re.fullmatch(r"(.+?)\((.*=.*|)\)", text)
    if call and not is_path(text):
        bot = find(finder, call[1].strip(), reader, home)
        written = parse_yaml(f"{{{call[2].replace('=', ': ')}}}", text, has_lines=False)
        return with_params(bot, read_params(bot, written, reader))
    if (
        home
        and (home / re.sub(r"(?i)(?<=\.py):.*", "", text.replace("\\", "/"))).exists()
        and "@" not in text
    ):
        text = str(home / text.replace("\\", "/"))
    if "@" in text[1:] and not os.path.exists(text):  # noqa: PTH110
        try:
            return stored_version(finder, text)
        except InputError:
            if not called(text, finder.catalog.bots, lambda bot: Names(labels=(bot.name,))):
                raise
    file, _, name = text.rpartition(":")
    if file.lower().endswith(".py"):
        return Catalog(bots_in(finder, submission_at(finder, file)), []).find_one(name)
    for built_in in called(text, strategies.__all__, lambda name: Names(labels=(name,))):
        return installed_bot(getattr(strategies, built_in))  # No need to load the folder.
    if not is_path(text):
        return finder.catalog.find_one(text)
    return only_bot_of(bots_in(finder, submission_at(finder, text)), text)
