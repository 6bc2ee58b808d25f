"""Every bot that could play, each under a name of its own."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from arena import strategies
from arena.catalog.folder import NotLoaded
from arena.catalog.people import People, unused_name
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
    people: People = field(default_factory=People)

    @classmethod
    def of(cls, found: Found, name_by: str, people: People) -> "Catalog":
        """Name what was found: after its person, or by `class` or `file`."""
        bots = [each for each in found if isinstance(each, Entrant)]
        own = [bot for bot in bots if bot.source.in_folder]
        entered = [bot for bot in own if people.is_entry(bot.source.location)]
        own = [bot for bot in own if not people.is_entry(bot.source.location)]
        named = _one_for_each_person(entered, people)
        named += _one_for_each_file(own) if name_by == "file" else own
        named += [each for each in found if not isinstance(each, Entrant)]
        named += [bot for bot in bots if not bot.source.in_folder]
        not_loaded = sorted((e for e in named if isinstance(e, NotLoaded)), key=lambda e: e.file)
        bots = _told_apart([each for each in named if isinstance(each, Entrant)])
        return cls(bots, not_loaded, people)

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
        person = self.people.named(name)
        own = [bot for bot in self.bots if person and bot.person == person.id]
        if own:
            return own
        self.check_loaded(name)
        if person:
            raise InputError(f"{name} has handed in nothing that could be imported.")
        found = [bot for bot in self.bots if wanted in map(fold, _other_names(bot))]
        if not found:
            raise NoSuchBot(f"There is no bot called '{name}'.{self._hint(name)}")
        return found

    def check_loaded(self, name: str) -> None:
        """Raise if the name is that of something that did not load."""
        wanted, person = fold(name), self.people.named(name)
        for failed in self.not_loaded:
            stem = Path(failed.file).stem
            classes = [*failed.names, *(f"{stem}.{each}" for each in failed.names)]
            is_theirs = person and self.people.owner(failed.file) == person
            if is_theirs or wanted in map(fold, [failed.file, stem, *classes]):
                raise InputError(
                    f"{name} cannot play, since {failed.file} did not load: {failed.error}"
                )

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
    """The last resort for equal names: `Steady` and `Steady (2)`. A person enters only once."""
    taken, seen, found = set[str](), {""}, []
    for bot in bots:
        again: dict[str, Any] = {"person": "", "dice_name": ""} if bot.person in seen else {}
        found.append(replace(bot, name=unused_name(bot.name, taken), **again))
        seen.add(bot.person)
    return found


def _one_for_each_person(bots: list[Entrant], people: People) -> Found:
    kept: dict[str, Entrant] = {}
    left_out: Found = []
    for source, group in groupby(bots, key=lambda bot: bot.source):
        person, (bot, *others) = people.owner(source.location), without_bases(list(group))
        if person is None:
            why = "its owner is not on the roster"
        elif others:
            names = " and ".join(each.name for each in (bot, *others))
            why = f"it has several bots, {names}. Begin the names of all but one with an underscore"
        elif person.id in kept:
            why = f"its owner has entered {kept[person.id].source.location} already"
        else:
            name = people.label(person)
            kept[person.id] = replace(bot, name=name, person=person.id, dice_name=person.key)
            continue
        left_out.append(NotLoaded(source.location, why))
    return [*kept.values(), *left_out]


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
            if shared[fold(bot.name)] > 1 and not (bot.source.built_in or bot.person)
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
