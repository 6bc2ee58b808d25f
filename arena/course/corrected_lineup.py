"""This module lines up an edition that is corrected, so that only what was corrected changes."""

from collections.abc import Sequence
from dataclasses import replace

from arena.arguments import argument
from arena.config.file import TournamentFile
from arena.config.parsing.value import Value
from arena.course.corrections import EVERYTHING, are_yardsticks_edited
from arena.course.history import History
from arena.course.ids import Ids
from arena.course.season_names import with_season_names
from arena.entrants.catalog import Catalog, cannot_play
from arena.entrants.discovery import Finder
from arena.entrants.folder import NotLoaded
from arena.entrants.lineup import excluded_from, line_up
from arena.entrants.stored import can_restore, restore_code
from arena.errors import InputError
from arena.game.entrant import Entrant, EntrantId
from arena.news import note
from arena.store.entrants import StoredEntrant
from arena.store.models import Run
from arena.text import listed, suggest


def corrected_line_up(
    history: History, run: Run, file: TournamentFile, finder: Finder, update: Sequence[str]
) -> Catalog:
    """Return the edition's entrants with the code that they had.

    Those that are named in `update` get today's code instead.
    """
    lineup = with_season_names(line_up(file, finder), finder, history)
    history = history.expecting(lineup.bots)
    ids = history.ids
    today = {ids.today(bot.id): bot for bot in lineup.bots}
    then = {ids.today(bot.id): bot for bot in (*run.setup.entrants, *run.setup.barred)}
    updated = _ids_to_update(history, update, today, then, finder.catalog)
    excluded = _newly_excluded(history, file, finder)
    bots = []
    lost = []
    for id_, stored in then.items():
        if id_ in excluded:
            continue
        todays_bot = today.get(id_)
        bot = todays_bot if id_ in updated else _as_it_was(history, stored, todays_bot)
        if bot is None:
            if id_ not in updated and id_ not in history.disqualified:
                lost.append(stored.name)
            continue
        if bot is not todays_bot:
            restore_code(history.store, finder, bot)
        if id_ in updated:
            bot = replace(bot, yardstick=stored.yardstick, season_name=stored.season_name)
        else:
            bot = stored.in_its_role(bot)
        bot = _with_closed_book(bot, file.settings.closed_book)
        person = bot.person
        if not person and id_.is_person:
            person = id_.text
        label = ids.label(id_, stored.name)
        bots.append(replace(bot, name=label, person=person, fixed_key=stored.key))
    bots += [today[id_] for id_ in updated if id_ not in then]
    if are_yardsticks_edited(file, history.editions()[-1]):
        note(f"Warning: this gives {run.edition} the yardsticks of today.")
        bots = _with_todays_yardsticks(bots, today, ids)
    playing = {ids.today(bot.id) for bot in bots}
    _refuse_lost_code(run, lost)
    _tell_what_is_played(
        run,
        updated=[today[id_].name for id_ in updated if id_ in today],
        later=[bot.name for id_, bot in today.items() if id_ not in then and id_ not in playing],
    )
    return finder.catalog.with_only(bots, _still_not_loaded(history, run, bots))


def _with_todays_yardsticks(
    bots: list[Entrant], today: dict[EntrantId, Entrant], ids: Ids
) -> list[Entrant]:
    """Make just those bots yardsticks that are so today.

    New yardsticks join, and an old one that would not play at all today leaves.
    """
    played = {ids.today(bot.id): bot for bot in bots}
    field = []
    for id_, bot in played.items():
        if id_ in today:
            field.append(replace(bot, yardstick=today[id_].yardstick))
        elif not bot.yardstick:
            field.append(bot)
    return field + [bot for id_, bot in today.items() if bot.yardstick and id_ not in played]


def _with_closed_book(bot: Entrant, closed_book: bool) -> Entrant:
    """Set `closed_book` for a person's submission. Any other bot is returned as it is."""
    if bot.person and bot.source.in_folder:
        return replace(bot, source=replace(bot.source, closed_book=closed_book))
    return bot


def _still_not_loaded(history: History, run: Run, bots: list[Entrant]) -> list[NotLoaded]:
    """List the files that did not load in the edition, except those that now give a bot."""
    present = {bot.source.location for bot in bots if not bot.stand_in}
    stood_in_for = {bot.source.location for bot in bots if bot.stand_in}
    results = history.store.results(run, history.store.outcome(run))
    failures = []
    for failure in results.not_loaded:
        file = failure["file"]
        if file not in present:
            origin = "an earlier run" if file in stood_in_for else ""
            failures.append(NotLoaded(file, failure["error"], stand_in=origin))
    return failures


def _newly_excluded(history: History, file: TournamentFile, finder: Finder) -> set[EntrantId]:
    """Return the ids of those who played in the last edition, and whom the file now excludes."""
    ids = history.ids
    last = history.editions()[-1]
    excluded = {ids.today(bot.id) for bot in excluded_from(file, finder)}
    played = {ids.today(bot.id) for bot in last.setup.entrants}
    return excluded & played


def _refuse_lost_code(run: Run, lost: list[str]) -> None:
    """Raise if there are entrants whose code from the edition cannot be found."""
    if not lost:
        return
    update_one = argument("update", "NAME")
    update_all = argument("update", EVERYTHING)
    raise InputError(
        f"{run.edition} is to be played with the code that it had, so that nothing else "
        f"changes. The store does not hold that code for {listed(lost)}, and it has changed "
        f"or is gone. Put it back, or give `{update_one}` for each to take today's code, or "
        f"`{update_all}`."
    )


def _tell_what_is_played(run: Run, updated: list[str], later: list[str]) -> None:
    """Say who plays with today's code. `later` are those who joined after the edition."""
    update_one = argument("update", "NAME")
    again = f"{run.edition} is played again with the entrants and the code that it had"
    if updated:
        note(f"{again}, but with today's code for {listed(updated)}.")
    else:
        note(f"{again}. `{update_one}` takes a bot's current code.")
    if later:
        note(f"`{update_one}` can also add an entrant who was not in it: {listed(later)}.")


def _ids_to_update(
    history: History,
    update: Sequence[str],
    today: dict[EntrantId, Entrant],
    then: dict[EntrantId, StoredEntrant],
    catalog: Catalog,
) -> list[EntrantId]:
    """Return the ids that the names in `update` mean. One with no code today leaves the edition."""
    ids = []
    for text in update:
        id_ = history.ids.typed(text)
        if id_ not in today:
            catalog.check_loaded(text)
            if id_ not in then:
                known = [bot.name for bot in today.values()]
                known += [stored.name for stored in then.values()]
                written = Value.of(text, argument("update"))
                raise written.mistake(f"There is no entrant '{text}'.{suggest(text, known)}")
            note(f"Warning: {text} has no code today, and so leaves the edition.")
        elif today[id_].stand_in:
            file = today[id_].source.location
            raise cannot_play(text, next(bad for bad in catalog.not_loaded if bad.file == file))
        ids.append(id_)
    return list(dict.fromkeys(ids))


def _as_it_was(history: History, stored: StoredEntrant, today: Entrant | None) -> Entrant | None:
    """Find the version that an entrant had: in its own run, in today's files, or in another run."""
    if can_restore(stored):
        return stored.entrant
    if today and stored.version in (today.version, today.season_version):
        return today
    for run in history.readable_runs:
        for other in run.setup.entrants:
            is_same = stored.version in (other.version, other.season_version)
            if is_same and can_restore(other):
                return other.entrant
    return None
