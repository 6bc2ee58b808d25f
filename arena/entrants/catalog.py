"""A catalog has every bot that could play, each under a name of its own."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Self

from arena import strategies
from arena.entrants.folder import NotLoaded
from arena.errors import InputError
from arena.game.entrant import Entrant, Source
from arena.naming import Names, called
from arena.text import did_you_mean, fold, suggest, unused_name

Found = list[Entrant | NotLoaded]
"""This is what loading gives: bots, and the reasons why some files gave none."""


class NoSuchBot(InputError):
    """Nothing, broken or not, goes by that name."""


@dataclass(frozen=True)
class Catalog:
    bots: list[Entrant]
    not_loaded: list[NotLoaded]

    def with_only(self, bots: list[Entrant], not_loaded: list[NotLoaded]) -> Self:
        """Return a catalog of the same kind that has only these bots and failures."""
        return replace(self, bots=bots, not_loaded=not_loaded)

    def group(self, name: str) -> list[Entrant] | None:
        """List the bots of `all`, `folder` or `builtin`. For any other name, return None."""
        groups = {
            "all": self.bots,
            "folder": [bot for bot in self.bots if bot.source.in_folder],
            "builtin": [bot for bot in self.bots if bot.source.built_in],
        }
        return groups.get(fold(name).replace("built-in", "builtin"))

    def find(self, name: str) -> list[Entrant]:
        """List the bots with this label, or else those whose class or file has this name."""
        self.check_loaded(name)
        bots = [thing for thing in self._called(name) if isinstance(thing, Entrant)]
        if not bots:
            raise NoSuchBot(f"There is no bot called '{name}'.{self._hint(name)}")
        return bots

    def find_one(self, name: str) -> Entrant:
        """Find a bot as `find` does, where the name must mean only one."""
        bots = self.find(name)
        if len(bots) > 1:
            raise InputError(f"'{name}' can mean {' or '.join(bot.name for bot in bots[:5])}.")
        return bots[0]

    def check_loaded(self, name: str) -> None:
        """Raise if the name is that of something that did not load, and has no stand-in."""
        for thing in self._called(name):
            if isinstance(thing, NotLoaded) and not thing.stand_in:
                raise cannot_play(name, thing)

    def is_excused(self, name: str) -> bool:
        """Whether a tournament that lists this name goes on when the name has no bot.

        Only a course's catalog excuses anyone.
        """
        return False

    def excused_failures(self, names: set[str]) -> list[NotLoaded]:
        """List the files that did not load, and that belong to an excused name among these."""
        return []

    def _called(self, name: str) -> list[object]:
        """List the bots, and the files that did not load, that a name can mean."""
        everything: list[object] = [*self.bots, *self.not_loaded]
        return called(name, everything, self._names_of)

    def _names_of(self, thing: object) -> Names:
        """Return the names by which someone may refer to a bot, or to a file that did not load."""
        if isinstance(thing, Entrant):
            return thing.names
        assert isinstance(thing, NotLoaded)
        stem = Path(thing.file).stem
        qualified = [f"{stem}.{name}" for name in thing.names]
        return Names(code=(thing.file, stem, *thing.names, *qualified))

    def _hint(self, name: str) -> str:
        """Return advice, with a leading space, for someone who typed a name that no bot has."""
        if name.endswith(")") and "=" not in name:
            return " Did you mean to name the parameters, as in 'Threshold(points=300)'?"
        if "," in name and "(" not in name:
            several = f"[{name.strip('[]')}]"
            return f" For several bots, repeat the flag. In a file, write the list {several}."
        known = [bot.name for bot in self.bots]
        if near := did_you_mean(name, known):
            return near
        if not self.not_loaded:
            return suggest(name, known)
        failed = ", ".join(failure.file for failure in self.not_loaded[:10])
        return f"{suggest(name, known)} These files gave no bot: {failed}."


def catalog_of(found: Found, name_by: str, named: Found | None = None) -> Catalog:
    """Name the bots that were found after their `class` or their `file`.

    `named` have their names already, and come first.
    """
    bots = [bot for bot in found if isinstance(bot, Entrant)]
    in_folder = [bot for bot in bots if bot.source.in_folder]
    everything = list(named or ())
    everything += _one_for_each_file(in_folder) if name_by == "file" else in_folder
    everything += [failure for failure in found if isinstance(failure, NotLoaded)]
    everything += [bot for bot in bots if not bot.source.in_folder]
    failures = [failure for failure in everything if isinstance(failure, NotLoaded)]
    failures.sort(key=lambda failure: failure.file)
    playing = [bot for bot in everything if isinstance(bot, Entrant)]
    return Catalog(_told_apart(playing), failures)


def cannot_play(name: str, failure: NotLoaded) -> InputError:
    """Make the error for someone who has named a bot whose file did not load."""
    return InputError(f"{name} cannot play, since {failure.file} did not load: {failure.error}")


def without_bases(bots: list[Entrant]) -> list[Entrant]:
    """Keep those of one file's bots that no other inherits from. If there are none, keep all."""
    return [bot for bot in bots if not bot.info.is_base] or bots


def numbered(bots: list[Entrant]) -> list[Entrant]:
    """Tell equal names apart by a number, as in `Steady` and `Steady (2)`.

    A key that is fixed for one entrant is not given to a second copy of it.
    """
    names = set[str]()
    people = set[str]()
    renamed = []
    for bot in bots:
        copy = replace(bot, name=unused_name(bot.name, names))
        if not bot.person or bot.person in people:
            copy = replace(copy, person="", fixed_key="")
        people.add(bot.person)
        renamed.append(copy)
    return renamed


def _one_for_each_file(bots: list[Entrant]) -> Found:
    """Name each file's bot after the file. A file with several bots is left out."""
    named: Found = []
    for source, group in groupby(bots, key=lambda bot: bot.source):
        finished = without_bases(list(group))
        if len(finished) > 1:
            names = " and ".join(bot.name for bot in finished)
            advice = "with name_by: file, all but one must begin with an underscore"
            named.append(NotLoaded(source.location, f"it defines {names}; {advice}"))
        elif fold(source.family) in map(fold, strategies.__all__):
            named.append(replace(finished[0], name=f"bots/{source.location}"))
        else:
            named.append(replace(finished[0], name=source.family))
    return named


def _told_apart(bots: list[Entrant]) -> list[Entrant]:
    """Give each bot a name that no other has.

    A shared name gets its file's stem before it. If it is still shared it gets the file's whole
    name instead, and as a last resort a number.
    """
    bots = _qualified(bots, lambda source: source.family)
    bots = _qualified(bots, lambda source: source.location)
    return numbered(bots)


def _qualified(bots: list[Entrant], prefix_of: Callable[[Source], str]) -> list[Entrant]:
    """Put a prefix before each name that several bots share, except a built-in's or a person's."""
    uses = Counter(fold(bot.name) for bot in bots)
    renamed = []
    for bot in bots:
        keeps_its_name = bot.source.built_in or bot.person
        if uses[fold(bot.name)] > 1 and not keeps_its_name:
            bot = replace(bot, name=f"{prefix_of(bot.source)}.{bot.info.name}")
        renamed.append(bot)
    return renamed
