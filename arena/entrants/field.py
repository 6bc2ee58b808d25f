"""The field: who plays, and why each of the other people does not."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena.config.file import TournamentFile
from arena.config.people import Person, key_of
from arena.entrants.as_then import line_up_then
from arena.entrants.catalog import Catalog
from arena.entrants.discovery import Finder
from arena.entrants.finalists import names_finalists, source_of
from arena.entrants.folder import NotLoaded
from arena.entrants.lineup import line_up
from arena.errors import InputError
from arena.game.entrant import Entrant, EntrantId
from arena.history.history import History
from arena.history.ownership import claim_folder
from arena.store.entrants import Absence, Reason
from arena.store.models import Run
from arena.text import fold, suggest


@dataclass(frozen=True)
class Field:
    entrants: Sequence[Entrant]
    barred: Sequence[Entrant] = ()
    """The disqualified who have a bot."""
    disqualified: Mapping[EntrantId, str] = field(default_factory=dict)
    """All of them, with their labels."""
    not_loaded: Sequence[NotLoaded] = ()
    absent: Sequence[Absence] = ()
    refused: Mapping[str, str] = field(default_factory=dict)
    """By id, why the latest upload was not taken, of those whose earlier one plays."""
    late: Collection[str] = ()
    """The ids of those whose code was handed in late."""


def field_of(
    file: TournamentFile,
    finder: Finder,
    history: History,
    corrected: Run | None = None,
    update: Sequence[str] = (),
    least: int = 0,
) -> Field:
    """That of the file today; or of an edition that is `corrected`, with the entrants to `update`.

    A bot that is listed twice plays once. If that leaves fewer than `least`, it is a mistake.
    """
    if corrected:
        lineup = line_up_then(history, corrected, file, finder, update)
    else:
        lineup = line_up(file, finder, least)
        if any(bot.person for bot in lineup.bots):
            claim_folder(file.settings, write=False)
    _refuse_unknown_disqualified(file, lineup, finder.catalog, history)
    barred = [bot for bot in lineup.bots if history.ids.today(bot.id) in history.disqualified]
    entrants, people = [bot for bot in lineup.bots if bot not in barred], file.settings.people
    absent = _absences(entrants, lineup, finder.catalog, history)
    refused = {bot.person: people.imported_of(bot.person).refused for bot in entrants}
    late = {bot.person: people.imported_of(bot.person).late for bot in entrants}
    if corrected:  # Whoever was absent then has the same reason.
        absent = [_absence_then(each, corrected) for each in absent]
        updated = set(map(history.ids.typed, update))
        kept = [e for e in corrected.setup.entrants if history.ids.today(e.id) not in updated]
        refused |= {each.person: each.refused for each in kept}
        late |= {each.person: each.late for each in kept}
    refused = {id_: why for id_, why in refused.items() if why}
    were_late = {id_ for id_, is_late in late.items() if is_late}
    return Field(
        entrants, barred, history.disqualified, lineup.not_loaded, absent, refused, were_late
    )


def with_secret_keys(field: Field, history: History, edition: str | None, secret: str) -> Field:
    """Participants hold the seed and the keys, and must learn no id from them.

    Whoever has played in the edition keeps the key of that time, and so the same dice.
    """
    ids = history.ids
    runs = (r for r in history.readable_runs if edition and fold(r.edition or "") == fold(edition))
    kept = {ids.today(each.id): each.key for run in runs for each in run.setup.entrants}

    def keyed(bot: Entrant) -> Entrant:
        key = bot.person and (kept.get(ids.today(bot.id)) or key_of(bot.person, secret))
        return replace(bot, fixed_key=key) if key else bot

    return replace(
        field, entrants=list(map(keyed, field.entrants)), barred=list(map(keyed, field.barred))
    )


def _refuse_unknown_disqualified(
    file: TournamentFile, lineup: Catalog, catalog: Catalog, history: History
) -> None:
    unknown = history.unknown_disqualified(bot.id for bot in (*catalog.bots, *lineup.bots))
    for entry in file.written["bots"].items() if unknown and "bots" in file.written else ():
        if names_finalists(entry):
            with source_of(entry, file) as source:
                unknown = [text for text in unknown if text in source.unknown_disqualified()]
    for text in unknown:
        try:
            catalog.check_loaded(text)
        except InputError:
            continue
        choices = [
            *(bot.name for bot in lineup.bots),
            *(each.id for each in catalog.people.by_id.values()),
        ]
        raise file.written["disqualified"].mistake(
            f"Nobody has the id or the name '{text}'.{suggest(text, choices)}"
        )


def _absences(
    entrants: Sequence[Entrant], lineup: Catalog, catalog: Catalog, history: History
) -> list[Absence]:
    people, playing = catalog.people, {fold(bot.person) for bot in entrants}
    errors = {people.owner(e.file): e.error for e in (*catalog.not_loaded, *lineup.not_loaded)}
    loaded = {bot.person for bot in catalog.bots}

    def why(person: Person) -> tuple[Reason, str]:
        if history.ids.today(EntrantId.of(person.name, person.id)) in history.disqualified:
            return Reason.DISQUALIFIED, ""
        if person in errors:
            return Reason.NOT_LOADED, errors[person]
        if person.id in loaded:
            return Reason.NOT_ENTERED, ""
        imported = people.imported_of(person.id)
        if imported.refused:
            return Reason.HELD if imported.is_held else Reason.REFUSED, imported.refused
        return history.without_a_submission(person)

    absent = (person for id_, person in people.by_id.items() if id_ not in playing)
    return [Absence(person.id, people.label(person), *why(person)) for person in absent]


def _absence_then(today: Absence, run: Run) -> Absence:
    if today.reason is Reason.DISQUALIFIED:
        return today
    then = next((each for each in run.setup.absent if each.person == today.person), None)
    return (
        Absence(today.person, today.name, then.reason, then.detail)
        if then
        else Absence(today.person, today.name, Reason.JOINED_LATER)
    )
