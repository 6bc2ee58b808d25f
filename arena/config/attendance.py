"""Who of a line-up may play, and why a person does not."""

from dataclasses import replace

from arena.catalog.catalog import Catalog
from arena.config.file import TournamentFile
from arena.config.finalists import names_finalists, source_of
from arena.errors import InputError
from arena.events import note
from arena.history.history import History
from arena.history.names import person_in
from arena.hosting.entrant import Entrant
from arena.text import fold, suggest

DISQUALIFIED = "disqualified"
MISSING = "handed in nothing"
EARLIER_PLAYS = "an earlier submission plays, since the latest was refused"


def without_disqualified(
    file: TournamentFile, field: Catalog, catalog: Catalog, history: History
) -> tuple[Catalog, list[Entrant]]:
    """The rest of the field, and those who are taken out of it."""
    names, people = history.names, catalog.people
    known = {names.identity(bot.name, bot.person) for bot in (*catalog.bots, *field.bots)}
    unknown = unknown_disqualified(history, known)
    for entry in file.written["bots"].items() if unknown and "bots" in file.written else ():
        if names_finalists(entry):
            with source_of(entry, file) as source:
                unknown = [text for text in unknown if text in unknown_disqualified(source, set())]
    for text in unknown:
        try:
            catalog.check_loaded(text)
        except InputError:
            continue
        choices = [*(bot.name for bot in field.bots), *(each.id for each in people.by_id.values())]
        raise file.written["disqualified"].mistake(
            f"Nobody has the id or the name '{text}'.{suggest(text, choices)}"
        )
    barred = [bot for bot in field.bots if names.identity(bot.name, bot.person) in history.out]
    return replace(field, bots=[bot for bot in field.bots if bot not in barred]), barred


def unknown_disqualified(history: History, known: set[str]) -> list[str]:
    """The entries that are no person, no entrant of a stored run, and none of these identities."""
    names = history.names
    runs = [run for run in history.runs if history.disqualified and run.is_readable]
    known = known | {names.in_run(run, name) for run in runs for name in run.setup.bots}
    typed = {text: names.typed(text) for text in history.disqualified}
    return [text for text, each in typed.items() if each not in known and not person_in(each)]


def warn_of_unknown_disqualified(history: History) -> None:
    """Without running the bots folder, a slip cannot be told from a bot that has yet to play."""
    for text in unknown_disqualified(history, set()):
        note(f"Warning: '{text}' is disqualified, but nobody with that id or name has played.")


def warn_of_unknown_aliases(history: History) -> None:
    """A misspelt old name would split a bot's season in two."""
    runs = [run for run in history.runs if history.aliases and run.is_readable]
    played = [name for run in runs for name in (*run.setup.bots, *run.setup.ids.values())]
    known = set(map(fold, (*played, *history.aliases.values())))
    for old in history.aliases:
        if runs and fold(old) not in known:
            note(f"Warning: '{old}' has an alias, but has never played.{suggest(old, played)}")


def why_absent(field: Catalog, catalog: Catalog, history: History) -> dict[str, str]:
    """By id, for each person who is not in the field."""
    people, playing = catalog.people, {fold(bot.person) for bot in field.bots}
    errors = {
        people.owner(each.file): each.error for each in (*catalog.not_loaded, *field.not_loaded)
    }
    loaded, reasons = {bot.person for bot in catalog.bots}, {}
    for id_, person in people.by_id.items():
        refused = people.refusal(id_)
        if id_ in playing:
            continue
        if history.names.identity("", id_) in history.out:
            reasons[person.id] = DISQUALIFIED
        elif person in errors:
            reasons[person.id] = f"did not load: {errors[person]}"
        elif person.id in loaded:
            reasons[person.id] = "not entered in this tournament"
        else:
            reasons[person.id] = f"refused: {refused}" if refused else MISSING
    return reasons
