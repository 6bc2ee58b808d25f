"""Every bot that could play, each under a name of its own."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from arena import strategies
from arena.catalog.folder import NotLoaded
from arena.errors import InputError
from arena.hosting.entrant import Entrant
from arena.text import fold, from_file_name, suggest

Found = list[Entrant | NotLoaded]


class NoSuchBot(InputError):
    """Nothing, broken or not, goes by that name."""


@dataclass(frozen=True)
class Catalog:
    bots: list[Entrant]
    not_loaded: list[NotLoaded]

    @classmethod
    def of(cls, found: Found, name_by: str) -> "Catalog":
        """Name what was found, by `class` or by `file`. The folder's bots come first."""
        bots = [each for each in found if isinstance(each, Entrant)]
        own = [bot for bot in bots if bot.source.in_folder]
        named = _one_for_each_file(own) if name_by == "file" else [*own]
        named += [each for each in found if not isinstance(each, Entrant)]
        named += [bot for bot in bots if not bot.source.in_folder]
        not_loaded = sorted((e for e in named if isinstance(e, NotLoaded)), key=lambda e: e.file)
        return cls(_told_apart([each for each in named if isinstance(each, Entrant)]), not_loaded)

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
        exact = [bot for bot in self.bots if fold(bot.name) == wanted]
        if exact:
            return exact
        for failed in self.not_loaded:
            stem = Path(failed.file).stem
            classes = [*failed.names, *(f"{stem}.{each}" for each in failed.names)]
            if wanted in map(fold, [failed.file, stem, *classes]):
                raise InputError(
                    f"{name} cannot play, since {failed.file} did not load: {failed.error}"
                )
        found = [bot for bot in self.bots if wanted in map(fold, _other_names(bot))]
        if not found:
            raise NoSuchBot(f"There is no bot called '{name}'.{self._hint(name)}")
        return found

    def find_one(self, name: str) -> Entrant:
        """As `find`, where the name must mean one bot."""
        found = self.find(name)
        if len(found) > 1:
            raise InputError(f"'{name}' can mean {' or '.join(bot.name for bot in found[:5])}.")
        return found[0]

    def _hint(self, name: str) -> str:
        hint = suggest(name, [bot.name for bot in self.bots])
        if name.endswith(")") and "=" not in name:
            hint = " Did you mean to name the parameters, as in 'Threshold(points=300)'?"
        elif "," in name and "(" not in name:
            hint = f" Did you mean the list [{name}]?"
        if self.not_loaded and "Did you mean" not in hint:
            hint += f" These files gave no bot: {', '.join(e.file for e in self.not_loaded[:10])}."
        return hint


def without_bases(bots: list[Entrant]) -> list[Entrant]:
    """Of one file's bots, those that no other inherits from; failing that, all."""
    return [bot for bot in bots if not bot.info.is_base] or bots


def numbered(bots: list[Entrant]) -> list[Entrant]:
    """The last resort for equal names: `Steady` and `Steady (2)`."""
    taken: dict[str, Entrant] = {}
    for bot in bots:
        name, copy = bot.name, 1
        while fold(name) in taken:
            copy += 1
            name = f"{bot.name} ({copy})"
        taken[fold(name)] = replace(bot, name=name)
    return list(taken.values())


def _one_for_each_file(bots: list[Entrant]) -> Found:
    kept: Found = []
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
            replace(bot, name=f"{qualify(bot)}.{bot.info.name}")
            if shared[fold(bot.name)] > 1 and not bot.source.built_in
            else bot
            for bot in bots
        ]
    return numbered(bots)


def _family(bot: Entrant) -> str:
    """The file, subfolder or package that a bot comes from."""
    if not bot.source.in_folder:
        return bot.source.package
    place = from_file_name(bot.source.location)
    return place[:-3] if place.lower().endswith(".py") else place


def _other_names(bot: Entrant) -> list[str]:
    return [bot.info.name, _family(bot), bot.source.location, f"{_family(bot)}.{bot.info.name}"]
