"""With `stand_in`, a bot that no longer loads is replaced by its last version that played."""

from arena.course.history import History
from arena.entrants.discovery import Finder
from arena.entrants.folder import STILL_LOADING
from arena.entrants.stored import can_restore, restore_code
from arena.errors import DamagedData
from arena.game.entrant import EntrantId
from arena.news import note
from arena.store.entrants import StoredEntrant
from arena.store.models import Run


def enter_stand_ins(finder: Finder, history: History) -> dict[str, StoredEntrant]:
    """Put a stand-in in the finder's catalog for each submission that needs one and has one.

    Return the versions that were tried, by their names in the bots folder.
    """
    tried = {}
    for failure in finder.catalog.not_loaded:
        if failure.is_plugin or failure.error == STILL_LOADING:
            continue
        last = _last_version(history, failure.file)
        if last is None:
            continue
        run, stored = last
        tried[failure.file] = stored
        if failure.stand_in:  # This finder has entered it already.
            continue
        try:
            restore_code(history.store, finder, stored.entrant)
        except DamagedData as error:
            note(f"Warning: nothing can stand in for {failure.file}. {error}")
            continue
        finder.stand_in(failure, stored.entrant, run.title)
    return tried


def _last_version(history: History, file: str) -> tuple[Run, StoredEntrant] | None:
    """Find the last run in which a file of the bots folder played, and its bot there.

    A correction of an early edition plays old code, so it counts as early as that edition does.
    Code that was another person's then, or that the store does not hold, cannot stand in.
    """
    editions = {run.id for run in history.editions()}
    runs = [run for run in history.readable_runs if run.id in editions or not run.edition]
    for run in sorted(runs, key=history.first_number_of, reverse=True):
        for stored in run.setup.entrants:
            if stored.source.in_folder and stored.source.location == file:
                is_usable = can_restore(stored) and _has_the_same_owner(history, stored)
                return (run, stored) if is_usable else None
    return None


def _has_the_same_owner(history: History, stored: StoredEntrant) -> bool:
    if not stored.person:
        return True
    owner = history.people.owner(stored.source.location)
    ids = history.ids
    return owner is not None and ids.today(EntrantId.of("", owner.id)) == ids.today(stored.id)
