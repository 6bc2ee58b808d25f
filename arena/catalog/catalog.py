"""Every bot that could play, each under a name of its own."""

import pkgutil
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from arena import strategies
from arena.catalog import versions
from arena.catalog.discovery import Found, discover, entrant_from
from arena.errors import InputError
from arena.hosting.entrant import Entrant, NotLoaded, Source
from arena.hosting.inside.loading import describe, is_bot
from arena.hosting.launchers import Host
from arena.plugins.hooks import hookimpl
from arena.plugins.manager import Plugins
from arena.text import fold, suggest


class NoSuchBot(InputError):
    """Nothing, broken or not, goes by that name."""


@dataclass(frozen=True)
class Roster:
    bots: list[Entrant]
    not_loaded: list[NotLoaded]

    def group(self, name: str) -> list[Entrant] | None:
        """The bots of `all`, `folder` or `builtin`."""
        return {
            "all": self.bots,
            "folder": [bot for bot in self.bots if bot.source.in_folder],
            "builtin": [bot for bot in self.bots if bot.source.built_in],
        }.get(fold(name).replace("built-in", "builtin"))

    def find(self, name: str) -> list[Entrant]:
        """By the name in the standings; failing that, by a shared name or by the file's."""
        wanted = fold(name)
        if found := [bot for bot in self.bots if fold(bot.name) == wanted]:
            return found
        for failed in self.not_loaded:
            stem = Path(failed.file).stem
            classes = [*failed.names, *(f"{stem}.{each}" for each in failed.names)]
            if wanted in map(fold, [failed.file, stem, *classes]):
                raise InputError(
                    f"{name} cannot play, since {failed.file} did not load: {failed.error}"
                )
        if found := [bot for bot in self.bots if wanted in map(fold, _other_names(bot))]:
            return found
        hint = suggest(name, [bot.name for bot in self.bots])
        if name.endswith(")") and "=" not in name:
            hint = " Did you mean to name the parameters, as in 'Threshold(points=300)'?"
        elif "," in name and "(" not in name:
            hint = f" Did you mean the list [{name}]?"
        if self.not_loaded and "Did you mean" not in hint:
            hint += f" These files gave no bot: {', '.join(e.file for e in self.not_loaded[:10])}."
        raise NoSuchBot(f"There is no bot called '{name}'.{hint}")

    def find_one(self, name: str) -> Entrant:
        if len(found := self.find(name)) > 1:
            raise InputError(f"'{name}' can mean {' or '.join(bot.name for bot in found[:5])}.")
        return found[0]


@dataclass(frozen=True, eq=False)
class _Folder:
    """The bots folder as a plugin. It hands over descriptions, as its code is not ours to run."""

    found: Found

    @hookimpl
    def arena_bots(self) -> Found:
        return self.found


def call_roll(host: Host, folder: Path | None, name_by: str, hidden: Collection[Path]) -> Roster:
    plugins = Plugins()
    if folder:
        plugins.register(_Folder(discover(host, folder, hidden)), "the bots folder")
    found: Found = [*plugins.broken]
    for plugin, offered in plugins.ask("arena_bots"):
        found += [_entrant(plugin, each) for each in offered]
    if name_by == "file":
        found = _one_for_each_file(found)
    bots = sorted(
        (e for e in found if isinstance(e, Entrant)), key=lambda e: not e.source.in_folder
    )
    not_loaded = sorted((e for e in found if isinstance(e, NotLoaded)), key=lambda e: e.file)
    return Roster(_told_apart(bots), not_loaded)


def installed_bot(bot: Any, plugin: str = "") -> Entrant:
    """A class that a bot's process can import by itself, or else through its plugin's hook."""
    reference = f"{bot.__module__}:{bot.__qualname__}"
    try:
        importable = pkgutil.resolve_name(reference) is bot
    except (ImportError, AttributeError, ValueError):
        importable = False
    source = Source("module", reference if importable else plugin)
    if not source.built_in:
        modules = sorted({bot.__module__, source.location.split(":")[0]})
        source = replace(source, digest=versions.fingerprint(*map(versions.package_of, modules)))
    return entrant_from(source, describe(bot))


def _entrant(plugin: str, offered: Any) -> Entrant | NotLoaded:
    if isinstance(offered, Entrant | NotLoaded):
        return offered
    try:
        if not is_bot(offered):
            raise ValueError(f"arena_bots must return Bot classes that can play, not {offered!r}")
        return installed_bot(offered, plugin)
    except ValueError as error:
        return NotLoaded(f"plugin {plugin}", str(error))


def _one_for_each_file(found: Found) -> Found:
    bots = [each for each in found if isinstance(each, Entrant) and each.source.in_folder]
    kept = [each for each in found if not (isinstance(each, Entrant) and each.source.in_folder)]
    for source, group in groupby(bots, key=lambda bot: bot.source):
        finished = without_bases(list(group))
        if len(finished) == 1:
            name = _family(finished[0])
            taken = fold(name) in map(fold, strategies.__all__)
            kept.append(replace(finished[0], name=f"bots/{source.location}" if taken else name))
        else:
            names = " and ".join(bot.name for bot in finished)
            advice = "with name_by: file, all but one must begin with an underscore"
            kept.append(NotLoaded(source.location, f"it defines {names}; {advice}"))
    return kept


def _told_apart(bots: list[Entrant]) -> list[Entrant]:
    """Qualify shared names by file; and should that not do, by the file's full name."""
    for qualify in (_family, lambda bot: bot.source.location):
        shared = Counter(fold(bot.name) for bot in bots)
        bots = [
            replace(bot, name=f"{qualify(bot)}.{bot.own_name}")
            if shared[fold(bot.name)] > 1 and not bot.source.built_in
            else bot
            for bot in bots
        ]
    return numbered(bots)


def without_bases(bots: list[Entrant]) -> list[Entrant]:
    """Of one file's bots, those that no other inherits from; failing that, all."""
    return [bot for bot in bots if not bot.is_base] or bots


def numbered(bots: list[Entrant]) -> list[Entrant]:
    """The last resort for equal names: `Steady` and `Steady (2)`."""
    taken: dict[str, Entrant] = {}
    for bot in bots:
        name, copy = bot.name, 1
        while fold(name) in taken:
            name = f"{bot.name} ({(copy := copy + 1)})"
        taken[fold(name)] = replace(bot, name=name)
    return list(taken.values())


def _family(bot: Entrant) -> str:
    """The file, subfolder or package that a bot comes from."""
    place = bot.source.location
    if not bot.source.in_folder:
        return place.split(":")[0].split(".")[0]
    return place[:-3] if place.lower().endswith(".py") else place


def _other_names(bot: Entrant) -> list[str]:
    return [bot.own_name, _family(bot), bot.source.location, f"{_family(bot)}.{bot.own_name}"]
