"""Knowing an entrant again across runs, whatever it was called in each."""

from collections.abc import Mapping, Sequence

from arena.catalog.people import People, unused_name
from arena.errors import InputError
from arena.store.models import Run
from arena.text import fold

_PERSON = "id:"


def person_in(identity: str) -> str:
    """The folded id in a person's identity. For any other entrant it is empty."""
    return identity.removeprefix(_PERSON) if identity.startswith(_PERSON) else ""


class Names:
    """An entrant's *identity* is `id:` and a person's folded id, or else its latest folded name."""

    def __init__(self, people: People, aliases: Mapping[str, str], runs: Sequence[Run]) -> None:
        """`runs` tell of people who have since left the roster."""
        self._people = people
        self._renamed = {fold(old): new for old, new in aliases.items() if fold(old) != fold(new)}
        self._labels, taken = dict(people.labels), set(map(fold, people.labels.values()))
        for id_ in {id_ for run in runs for id_ in run.setup.ids.values()}:
            person = people.formerly(id_)
            if person:
                self._renamed.setdefault(fold(id_), person.id)
        for run in reversed(runs):
            for name, id_ in run.setup.ids.items():
                if fold(self.latest(id_)) not in self._labels:
                    self._labels[fold(self.latest(id_))] = unused_name(name, taken)

    def identity(self, name: str, id_: str = "") -> str:
        """Of an entrant by that name. `id_` is its person's, if it had one."""
        latest = fold(self.latest(id_ or name))
        return _PERSON + latest if id_ or latest in self._labels else latest

    def in_run(self, run: Run, name: str) -> str:
        """The identity of one of a run's entrants."""
        return self.identity(name, run.setup.ids.get(name, ""))

    def typed(self, text: str) -> str:
        """The identity that someone means by an id or a name."""
        person = self._people.named(text)
        former = (id_ for id_, label in self._labels.items() if fold(label) == fold(text))
        return self.identity(text, person.id if person else next(former, ""))

    def label(self, identity: str, otherwise: str) -> str:
        """A person's name in today's standings."""
        return self._labels.get(person_in(identity), otherwise)

    def latest(self, name: str) -> str:
        """Where the aliases lead."""
        for _ in self._renamed:
            name = self._renamed.get(fold(name), name)
        return name

    def today(self, run: Run, follow_aliases: bool = False) -> dict[str, str]:
        """Today's name for each of a run's entrants. Only people's change, unless aliases count."""
        names, firsts = {}, dict[str, str]()
        for name in run.setup.bots:
            identity = self.in_run(run, name)
            names[name] = self.label(identity, self.latest(name) if follow_aliases else name)
            if firsts.setdefault(fold(names[name]), name) != name:
                raise InputError(
                    f"The aliases make two bots of {run.edition or f'run {run.id}'} into one, "
                    f"{names[name]}: {firsts[fold(names[name])]} and {name}."
                )
        return names
