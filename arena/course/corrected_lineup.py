"""The line-up of an edition that is corrected, so that only what was corrected changes."""

from collections.abc import Sequence
from dataclasses import replace

from arena.arguments import argument
from arena.config.file import TournamentFile
from arena.config.parsing.value import Value
from arena.course.corrections import EVERYTHING
from arena.course.history import History
from arena.entrants.catalog import Catalog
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


def line_up_then(
    history: History, run: Run, file: TournamentFile, finder: Finder, update: Sequence[str]
) -> Catalog:
    """The edition's entrants with the code that they had, but for those to `update`."""
    ids = history.ids
    today = {ids.today(bot.id): bot for bot in line_up(file, finder).bots}
    then = {ids.today(each.id): each for each in (*run.setup.entrants, *run.setup.barred)}
    updated = _updated(history, update, today, then, finder.catalog)
    dropped = _newly_excluded(history, file, finder)
    bots, lost = [], []
    for id_, stored in then.items():
        bot = today.get(id_) if id_ in updated else _as_it_was(history, stored, today.get(id_))
        if bot and id_ not in dropped:
            if bot is not today.get(id_):
                restore_code(history.store, finder, bot)
            person = bot.person or (id_.text if id_.is_person else "")
            if bot.person and bot.source.in_folder:
                bot = replace(
                    bot, source=replace(bot.source, closed_book=file.settings.closed_book)
                )
            bots.append(
                replace(bot, name=ids.label(id_, stored.name), person=person, fixed_key=stored.key)
            )
        elif not (id_ in updated or id_ in dropped or id_ in history.disqualified):
            lost.append(stored.name)
    bots += [today[id_] for id_ in updated if id_ not in then]
    _explain(
        run,
        lost,
        later=[bot.name for id_, bot in today.items() if id_ not in then and id_ not in updated],
        updated=[today[id_].name for id_ in updated if id_ in today],
    )
    present = {bot.source.location for bot in bots}
    failed = history.store.results(run, history.store.outcome(run)).not_loaded
    not_loaded = [NotLoaded(e["file"], e["error"]) for e in failed if e["file"] not in present]
    return finder.catalog.with_only(bots, not_loaded)


def _newly_excluded(history: History, file: TournamentFile, finder: Finder) -> set[EntrantId]:
    """Those that played in the last edition, and that the file now excludes."""
    ids, last = history.ids, history.editions()[-1]
    excluded = {ids.today(bot.id) for bot in excluded_from(file, finder)}
    return excluded & {ids.today(each.id) for each in last.setup.entrants}


def _explain(run: Run, lost: list[str], later: list[str], updated: list[str]) -> None:
    """Raise if some entrants' code is `lost`. `later` are those who joined after the edition."""
    one, everything = argument("update", "NAME"), argument("update", EVERYTHING)
    if lost:
        raise InputError(
            f"{run.edition} is to be played with the code that it had, so that nothing else "
            f"changes. The store does not hold that code for {listed(lost)}, and it has changed "
            f"or is gone. Put it back, or give `{one}` for each to take today's code, or "
            f"`{everything}`."
        )
    again = f"{run.edition} is played again with the entrants and the code that it had"
    if updated:
        note(f"{again}, but with today's code for {listed(updated)}.")
    else:
        note(f"{again}. `{one}` takes a bot's current code.")
    if later:
        note(f"`{one}` can also enter one who was not in it: {listed(later)}.")


def _updated(
    history: History,
    update: Sequence[str],
    today: dict[EntrantId, Entrant],
    then: dict[EntrantId, StoredEntrant],
    catalog: Catalog,
) -> list[EntrantId]:
    """One whose code is gone leaves the edition."""
    found = []
    for text in update:
        id_ = history.ids.typed(text)
        if id_ not in today:
            catalog.check_loaded(text)
            if id_ not in then:
                known = [*(bot.name for bot in today.values()), *(e.name for e in then.values())]
                written = Value.of(text, argument("update"))
                raise written.mistake(f"There is no entrant '{text}'.{suggest(text, known)}")
            note(f"Warning: {text} has no code today, and so leaves the edition.")
        found.append(id_)
    return list(dict.fromkeys(found))


def _as_it_was(history: History, stored: StoredEntrant, today: Entrant | None) -> Entrant | None:
    """From the run itself; or else the same version today, or in any other run."""
    if can_restore(stored):
        return stored.entrant
    if today and stored.version in (today.version, today.season_version):
        return today
    others = (each for run in history.readable_runs for each in run.setup.entrants)
    same = (each for each in others if stored.version in (each.version, each.season_version))
    return next((each.entrant for each in same if can_restore(each)), None)
