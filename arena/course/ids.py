"""This module knows an entrant again from run to run, whatever it was called in each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from arena.config.course.people import People, Person, only_person
from arena.errors import InputError
from arena.game.entrant import Entrant, EntrantId
from arena.naming import Names, called
from arena.store.entrants import Labels, StoredEntrant
from arena.store.models import Run
from arena.text import fold, unused_name


class Ids:
    """This has today's id and label for each entrant of a season."""

    def __init__(
        self,
        people: People,
        aliases: Mapping[str, str],
        runs: Sequence[Run],
        expected: Sequence[Entrant] = (),
    ) -> None:
        """Learn the names of a season. `aliases` lead from old names to new ones.

        `runs` tell of earlier labels, and of people who have since left the roster. The
        `expected` bots are about to play.
        """
        self._people = people
        played: list[StoredEntrant] = []
        for run in reversed(runs):
            played += [entrant for entrant in run.setup.entrants if entrant.person]
        everyone: list[Entrant | StoredEntrant] = []
        for run in runs:
            everyone += [*run.setup.entrants, *run.setup.barred]
        self._renamed = _renamings(people, aliases, played, [*everyone, *expected])
        self._labels = self._todays_labels(played)
        self._earlier_labels = defaultdict[str, set[str]](set)
        for entrant in played:
            self._earlier_labels[fold(self.latest(entrant.person))].add(entrant.name)
        for run in runs:
            for absence in run.setup.absent:
                self._earlier_labels[fold(self.latest(absence.person))].add(absence.name)

    def today(self, id_: EntrantId) -> EntrantId:
        """Return the id that an entrant has today, after any renaming."""
        latest = fold(self.latest(id_.text))
        is_person = id_.is_person or latest in self._labels
        return EntrantId(is_person, latest)

    def typed(self, text: str) -> EntrantId:
        """Return the id that a typed name or id means.

        Raises `InputError` if it can mean several people, by their names of today or of earlier.
        """
        everyone = (
            self._people.by_id.get(id_, Person(id_, label)) for id_, label in self._labels.items()
        )
        person = only_person(text, called(text, everyone, self._names_of))
        return self.today(EntrantId.of(text, person.id if person else ""))

    def label(self, id_: EntrantId, otherwise: str) -> str:
        """Return a person's name in today's standings, or `otherwise` for any other entrant."""
        if not id_.is_person:
            return otherwise
        return self._labels.get(id_.text, otherwise)

    def latest(self, name: str) -> str:
        """Follow the aliases from a name, and return the name that they end at."""
        for _ in self._renamed:  # No chain is longer than this, and a circle must end too.
            name = self._renamed.get(fold(name), name)
        return name

    def labels(self, run: Run, follow_aliases: bool = False) -> Labels:
        """Return today's label for each entrant of a run.

        Only people's labels differ from those of the time, unless the aliases are followed.
        Each bot then has the name of its row in the season.
        """
        labels = Labels()
        names_by_label: dict[str, str] = {}
        for key, entrant in run.entrants.items():
            name = entrant.name
            if follow_aliases:
                name = self.latest(entrant.season_name or name)
            label = self.label(self.today(entrant.id), name)
            labels[key] = label
            first_name = names_by_label.setdefault(fold(label), entrant.name)
            if first_name != entrant.name:
                raise InputError(
                    f"The aliases make two bots of {run.title} into one, "
                    f"{label}: {first_name} and {entrant.name}."
                )
        return labels

    def _todays_labels(self, played: Sequence[StoredEntrant]) -> dict[str, str]:
        """Return each person's label by folded id, also for those who have left the roster.

        `played` has the latest entrants first, so those who left keep the last label they had.
        """
        labels = dict(self._people.labels)
        taken = set(map(fold, labels.values()))
        for entrant in played:
            id_ = fold(self.latest(entrant.person))
            if id_ not in labels:
                labels[id_] = unused_name(entrant.name, taken)
        return labels

    def _names_of(self, person: Person) -> Names:
        """Return all the names that a person has, or has had in an earlier run."""
        if fold(person.id) in self._people.by_id:
            names = self._people.lasting_names_of(person)
        else:
            names = Names(ids=(person.id,), owners=(person.name,))
        return names._replace(owners=(*names.owners, *self._earlier_labels[fold(person.id)]))


def _renamings(
    people: People,
    aliases: Mapping[str, str],
    played: Sequence[StoredEntrant],
    everyone: Sequence[Entrant | StoredEntrant],
) -> dict[str, str]:
    """Return the new name or id for each old one, which is folded.

    A label leads to its bot's row in the season, unless it is itself the name of a row. Someone who
    played before there was a roster gets the roster's id. `everyone` has the latest entrants last.
    """
    rows = {bot.id.text for bot in everyone}
    rows_by_label = {
        fold(bot.name): bot.season_name
        for bot in everyone
        if bot.season_name and fold(bot.name) not in rows
    }
    renamed = dict(rows_by_label)
    owners = {fold(name): bot.person for bot in everyone for name in bot.earlier_names}
    renamed |= owners
    for old, new in aliases.items():
        old_row = fold(rows_by_label.get(fold(old), old))
        new_row = fold(rows_by_label.get(fold(new), new))
        # A bot's old name may be spelt like the id of the person whose row it has become.
        leads_back = fold(owners.get(new_row, new_row)) == old_row
        if not leads_back:
            renamed[old_row] = new
    for id_ in {entrant.person for entrant in played}:
        person = people.with_name_for_id(id_)
        if person:
            renamed.setdefault(fold(id_), person.id)
    return renamed
