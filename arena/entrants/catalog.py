"""Every bot that could play, each under a name of its own."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from arena import strategies
from arena.config.people import People, Person, key_of
from arena.entrants.folder import NotLoaded
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.naming import Names, called
from arena.text import did_you_mean, fold, suggest, unused_name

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
        """By id or label; failing that, by a shared name or by the file's."""
        found = self._called(name)
        for each in found:
            self._refuse_unloaded(name, each)
            if isinstance(each, Person):
                raise InputError(f"{name} has handed in nothing that could be imported.")
        if not found:
            raise NoSuchBot(f"There is no bot called '{name}'.{self._hint(name)}")
        return [each for each in found if isinstance(each, Entrant)]

    def check_loaded(self, name: str) -> None:
        """Raise if the name is that of something that did not load."""
        for each in self._called(name):
            self._refuse_unloaded(name, each)

    def _called(self, name: str) -> list[Entrant | NotLoaded | Person]:
        playing = {fold(bot.person) for bot in self.bots}
        absent = (person for id_, person in self.people.by_id.items() if id_ not in playing)
        things: list[Entrant | NotLoaded | Person] = [*self.bots, *absent, *self.not_loaded]
        found = called(name, things, self._names_of)
        if len(found) > 1:
            self.people.named(name)  # It must not be the name of two.
        return found

    def _names_of(self, thing: Entrant | NotLoaded | Person) -> Names:
        if isinstance(thing, Person):
            return self.people.names_of(thing)
        if isinstance(thing, NotLoaded):
            stem = Path(thing.file).stem
            return Names(
                code=(thing.file, stem, *thing.names, *(f"{stem}.{n}" for n in thing.names))
            )
        person = self.people.by_id.get(fold(thing.person))
        return thing.names._replace(owners=(person.name,) if person else ())

    def _refuse_unloaded(self, name: str, thing: Entrant | NotLoaded | Person) -> None:
        for failed in () if isinstance(thing, Entrant) else self.not_loaded:
            if thing in (failed, self.people.owner(failed.file)):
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
        if name.endswith(")") and "=" not in name:
            return " Did you mean to name the parameters, as in 'Threshold(points=300)'?"
        if "," in name and "(" not in name:
            several = f"[{name.strip('[]')}]"
            return f" For several, repeat the flag; or in a file, write the list {several}."
        known = [bot.name for bot in self.bots]
        failed = [each.file for each in self.not_loaded[:10]]
        no_bot = f" These files gave no bot: {', '.join(failed)}." if failed else ""
        return did_you_mean(name, known) or suggest(name, known) + no_bot


def without_bases(bots: list[Entrant]) -> list[Entrant]:
    """Of one file's bots, those that no other inherits from; failing that, all."""
    return [bot for bot in bots if not bot.info.is_base] or bots


def numbered(bots: list[Entrant]) -> list[Entrant]:
    """The last resort for equal names: `Steady` and `Steady (2)`. A person enters only once."""
    taken, seen, found = set[str](), {""}, []
    for bot in bots:
        again: dict[str, Any] = {"person": "", "fixed_key": ""} if bot.person in seen else {}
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
            kept[person.id] = replace(bot, name=name, person=person.id, fixed_key=key_of(person.id))
            continue
        left_out.append(NotLoaded(source.location, why))
    return [*kept.values(), *left_out]


def _one_for_each_file(bots: list[Entrant]) -> Found:
    kept: Found = []
    for source, group in groupby(bots, key=lambda bot: bot.source):
        finished = without_bases(list(group))
        if len(finished) == 1:
            name = finished[0].source.family
            taken = fold(name) in map(fold, strategies.__all__)
            kept.append(replace(finished[0], name=f"bots/{source.location}" if taken else name))
        else:
            names = " and ".join(bot.name for bot in finished)
            advice = "with name_by: file, all but one must begin with an underscore"
            kept.append(NotLoaded(source.location, f"it defines {names}; {advice}"))
    return kept


def _told_apart(bots: list[Entrant]) -> list[Entrant]:
    """Qualify shared names by file; and should that not do, by the file's full name."""
    for qualify in (attrgetter("source.family"), attrgetter("source.location")):
        shared = Counter(fold(bot.name) for bot in bots)
        bots = [
            replace(bot, name=f"{qualify(bot)}.{bot.info.name}")
            if shared[fold(bot.name)] > 1 and not (bot.source.built_in or bot.person)
            else bot
            for bot in bots
        ]
    return numbered(bots)
