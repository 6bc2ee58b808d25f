"""Knowing an entrant again across runs, whatever it was called in each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from arena.config.course.people import People, Person, only_person
from arena.errors import InputError
from arena.game.entrant import EntrantId
from arena.naming import Names, called
from arena.store.entrants import Labels
from arena.store.models import Run
from arena.text import fold, unused_name


class Ids:
    """Today's id and label for each entrant of a season. `aliases` lead old names to new ones."""

    def __init__(self, people: People, aliases: Mapping[str, str], runs: Sequence[Run]) -> None:
        """`runs` tell of earlier labels, and of people who have since left the roster."""
        self._people = people
        self._renamed = {fold(old): new for old, new in aliases.items() if fold(old) != fold(new)}
        played = [each for run in reversed(runs) for each in run.setup.entrants if each.person]
        for id_ in {each.person for each in played}:
            person = people.with_name_for_id(id_)
            if person:
                self._renamed.setdefault(fold(id_), person.id)
        self._labels, taken = dict(people.labels), set(map(fold, people.labels.values()))
        for each in played:
            if fold(self.latest(each.person)) not in self._labels:
                self._labels[fold(self.latest(each.person))] = unused_name(each.name, taken)
        self._earlier_labels = defaultdict[str, set[str]](set)
        absent = [(each.person, each.name) for run in runs for each in run.setup.absent]
        for id_, label in [(each.person, each.name) for each in played] + absent:
            self._earlier_labels[fold(self.latest(id_))].add(label)

    def today(self, id_: EntrantId) -> EntrantId:
        latest = fold(self.latest(id_.text))
        return EntrantId(id_.is_person or latest in self._labels, latest)

    def typed(self, text: str) -> EntrantId:
        """Raises `InputError` if it can mean several people, by a name of today or of earlier."""
        everyone = (
            self._people.by_id.get(id_, Person(id_, label)) for id_, label in self._labels.items()
        )
        person = only_person(text, called(text, everyone, self._names_of))
        return self.today(EntrantId.of(text, person.id if person else ""))

    def label(self, id_: EntrantId, otherwise: str) -> str:
        """A person's name in today's standings."""
        return self._labels.get(id_.text, otherwise) if id_.is_person else otherwise

    def latest(self, name: str) -> str:
        """Where the aliases lead."""
        for _ in self._renamed:
            name = self._renamed.get(fold(name), name)
        return name

    def labels(self, run: Run, follow_aliases: bool = False) -> Labels:
        """Today's. Only people's differ from those of the time, unless the aliases are followed."""
        labels, firsts = Labels(), dict[str, str]()
        for key, each in run.entrants.items():
            own = self.latest(each.name) if follow_aliases else each.name
            label = labels[key] = self.label(self.today(each.id), own)
            if firsts.setdefault(fold(label), each.name) != each.name:
                raise InputError(
                    f"The aliases make two bots of {run.edition or f'run {run.id}'} into one, "
                    f"{label}: {firsts[fold(label)]} and {each.name}."
                )
        return labels

    def _names_of(self, person: Person) -> Names:
        is_known = fold(person.id) in self._people.by_id
        names = (
            self._people.lasting_names_of(person)
            if is_known
            else Names((person.id,), (), (person.name,))
        )
        return names._replace(owners=(*names.owners, *self._earlier_labels[fold(person.id)]))
