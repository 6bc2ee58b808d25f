"""A course's field says who plays, and why each of the other people does not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.records import HandIn, Route, State
from arena.config.course.people import People, Person, key_of
from arena.config.file import TournamentFile
from arena.config.parsing import Value
from arena.course.catalog import CourseCatalog, with_owners
from arena.course.corrected_lineup import corrected_line_up
from arena.course.finalists import source_of
from arena.course.finder import copied_code_hash
from arena.course.history import History
from arena.course.ownership import claim_folder
from arena.course.season_names import with_season_names
from arena.course.stand_ins import enter_stand_ins
from arena.entrants.catalog import Catalog
from arena.entrants.discovery import Finder
from arena.entrants.field import Field
from arena.entrants.lineup import line_up, names_finalists
from arena.errors import InputError
from arena.game.entrant import Entrant, EntrantId
from arena.store.entrants import Absence, Reason, StoredEntrant
from arena.store.models import Run
from arena.text import fold, suggest


@dataclass(frozen=True)
class HandInEntry:
    """This is what a run keeps of how a person's code came to be there."""

    hand_in: HandIn | None = None
    late: bool = False
    refused: str = ""
    """If the person's latest hand-in was held or refused, so that this one plays, this says why."""
    not_loaded_code: str = ""
    """If this one stands in, this is the `code_hash` of the code that did not load."""

    @classmethod
    def of(cls, stored: StoredEntrant) -> "HandInEntry":
        return cls(stored.hand_in, stored.late, stored.refused, stored.not_loaded_code)


@dataclass(frozen=True)
class CourseField(Field):
    people: People = field(default_factory=People)
    barred: Sequence[Entrant] = ()
    """These are the disqualified who have a bot."""
    disqualified: Mapping[EntrantId, str] = field(default_factory=dict)
    """These are all the disqualified, with their labels."""
    absent: Sequence[Absence] = ()
    entries: Mapping[str, HandInEntry] = field(default_factory=dict)
    """This maps the name in the bots folder of each person's bot and each stand-in to its entry."""

    def entry_of(self, bot: Entrant) -> HandInEntry:
        """Return what is known of a bot's hand-in. For most bots of no person's, it is empty."""
        if not (bot.person or bot.stand_in):
            return HandInEntry()
        return self.entries.get(bot.source.location, HandInEntry())

    def _catalog(self) -> Catalog:
        """Return the bots that a format's options may name, the disqualified included."""
        return CourseCatalog([*self.entrants, *self.barred], [], self.people)


def field_of(
    file: TournamentFile,
    finder: Finder,
    history: History,
    corrected: Run | None = None,
    update: Sequence[str] = (),
    least: int = 0,
) -> CourseField:
    """Find who plays: by the file today, or as in an edition that is `corrected`.

    In a correction, only the entrants to `update` get today's code. A bot that is listed twice
    plays once. If that leaves fewer than `least`, it is a mistake.
    """
    stand_ins = _enter_stand_ins(file, finder, history) if file.settings.course.stand_in else {}
    if corrected:
        lineup = corrected_line_up(history, corrected, file, finder, update)
    else:
        lineup = with_season_names(line_up(file, finder, least), finder, history)
        if any(bot.person for bot in lineup.bots):
            claim_folder(file.settings, write=False)
    history = history.expecting(lineup.bots)
    _refuse_unknown_disqualified(file, lineup, finder.catalog, history)
    barred = [bot for bot in lineup.bots if history.ids.today(bot.id) in history.disqualified]
    entrants = [bot for bot in lineup.bots if bot not in barred]
    people = file.settings.course.people
    absent = _absences(entrants, lineup, finder, history)
    entries = {
        bot.source.location: _entry_today(bot, people, finder) for bot in lineup.bots if bot.person
    }
    for bot in lineup.bots:
        location = bot.source.location
        if bot.stand_in and location in stand_ins:
            earlier = stand_ins[location]
            code = copied_code_hash(finder, location)
            entries[location] = HandInEntry(earlier.hand_in, earlier.late, not_loaded_code=code)
    if corrected:  # Whoever was absent then has the same reason.
        absent = [_absence_then(each, corrected) for each in absent]
        entries |= _entries_then(lineup.bots, corrected, update, history)
    not_loaded = with_owners(lineup.not_loaded, people)
    return CourseField(entrants, not_loaded, people, barred, history.disqualified, absent, entries)


def _enter_stand_ins(
    file: TournamentFile, finder: Finder, history: History
) -> dict[str, StoredEntrant]:
    """Enter stand-ins from this tournament's runs, or for a final from the runs that lead to it."""
    stand_ins: dict[str, StoredEntrant] = {}
    for entry in _finalists_entries(file):
        with source_of(entry, file) as source:
            stand_ins = enter_stand_ins(finder, source) | stand_ins
    return enter_stand_ins(finder, history) | stand_ins


def _finalists_entries(file: TournamentFile) -> list[Value]:
    """List the entries of `bots` such as `{top: 8, of: FILE}`."""
    entries = file.written["bots"].items() if "bots" in file.written else []
    return [entry for entry in entries if names_finalists(entry)]


def _entry_today(bot: Entrant, people: People, finder: Finder) -> HandInEntry:
    """Return the hand-in that a person's bot plays with today, and why a later one was not taken.

    It is found by the hash of the code that was copied, since an upload may have arrived meanwhile.
    """
    hand_ins = people.hand_ins_of(bot.person)
    code = copied_code_hash(finder, bot.source.location)
    hand_in = rules.taken_with(hand_ins, code) or HandIn(state=State.TAKEN, step=0, code=code)
    unsettled = rules.unsettled(hand_ins)
    return HandInEntry(hand_in, hand_in.late, unsettled.why if unsettled else "")


def _entries_then(
    bots: Sequence[Entrant], run: Run, update: Sequence[str], history: History
) -> dict[str, HandInEntry]:
    """Return the hand-ins that a corrected run had, by file, for those who keep its code."""
    ids = history.ids
    updated = set(map(ids.typed, update))
    then = {ids.today(each.id): each for each in (*run.setup.entrants, *run.setup.barred)}
    return {
        bot.source.location: HandInEntry.of(then[ids.today(bot.id)])
        for bot in bots
        if (bot.person or bot.stand_in) and ids.today(bot.id) in then.keys() - updated
    }


def with_secret_keys(
    field: CourseField, history: History, edition: str | None, secret: str
) -> CourseField:
    """Give each person's bot a key that hides their id from participants, who get all the keys.

    Whoever has played in the edition keeps the key of that time, and so the same dice.
    """
    ids = history.expecting(field.entrants).ids
    earlier_keys: dict[EntrantId, str] = {}
    for run in history.readable_runs:
        if edition and fold(run.edition or "") == fold(edition):
            earlier_keys |= {ids.today(each.id): each.key for each in run.setup.entrants}

    def keyed(bot: Entrant) -> Entrant:
        if not bot.person:
            return bot
        key = earlier_keys.get(ids.today(bot.id)) or key_of(bot.person, secret)
        return replace(bot, fixed_key=key)

    return replace(
        field, entrants=list(map(keyed, field.entrants)), barred=list(map(keyed, field.barred))
    )


def _refuse_unknown_disqualified(
    file: TournamentFile, lineup: Catalog, catalog: Catalog, history: History
) -> None:
    """Raise if `disqualified` names someone unknown, both here and where finalists come from."""
    unknown = history.unknown_disqualified(bot.id for bot in (*catalog.bots, *lineup.bots))
    if unknown:
        for entry in _finalists_entries(file):
            with source_of(entry, file) as source:
                unknown = [text for text in unknown if text in source.unknown_disqualified()]
    for text in unknown:
        try:
            catalog.check_loaded(text)
        except InputError:  # It names a bot that did not load.
            continue
        choices = [
            *(bot.name for bot in lineup.bots),
            *(each.id for each in history.people.by_id.values()),
        ]
        raise file.written["disqualified"].mistake(
            f"Nobody has the id or the name '{text}'.{suggest(text, choices)}"
        )


def _absences(
    entrants: Sequence[Entrant], lineup: Catalog, finder: Finder, history: History
) -> list[Absence]:
    """Say why each person who has no bot among the entrants does not play."""
    catalog = finder.catalog
    people = history.people
    playing = {fold(bot.person) for bot in entrants}
    failures = {people.owner(e.file): e for e in (*catalog.not_loaded, *lineup.not_loaded)}
    loaded = {bot.person for bot in catalog.bots}

    def absence_of(person: Person) -> Absence:
        """Return the first reason that explains why this person does not play."""
        who = person.id, people.label(person)
        if history.ids.today(EntrantId.of(person.name, person.id)) in history.disqualified:
            return Absence(*who, Reason.DISQUALIFIED)
        if failure := failures.get(person):
            code = copied_code_hash(finder, failure.file)
            return Absence(*who, Reason.NOT_LOADED, failure.error, code)
        if person.id in loaded:
            return Absence(*who, Reason.NOT_ENTERED)
        unsettled = rules.unsettled(people.hand_ins_of(person.id))
        if unsettled and unsettled.route is not Route.SITE:
            reason = Reason.HELD if unsettled.state is State.HELD else Reason.REFUSED
            return Absence(*who, reason, unsettled.why)
        hand_ins = people.hand_ins_of(person.id)
        if hand_ins and hand_ins[-1].state is State.REMOVED and hand_ins[-1].route is Route.HAND:
            return Absence(*who, Reason.REMOVED)
        return Absence(*who, *history.without_a_submission(person))

    return [absence_of(person) for id_, person in people.by_id.items() if id_ not in playing]


def _absence_then(today: Absence, run: Run) -> Absence:
    """Give someone who is absent from a correction the reason that the edition had for that."""
    if today.reason is Reason.DISQUALIFIED:
        return today
    then = next((each for each in run.setup.absent if each.person == today.person), None)
    if then is None and any(each.person == today.person for each in run.setup.entrants):
        return today  # They played, and the correction has taken them out.
    if then is None:
        return Absence(today.person, today.name, Reason.JOINED_LATER)
    return Absence(today.person, today.name, then.reason, then.detail, then.code)
