"""This module compares an edition with the one before it, and with its own earlier runs."""

from arena.course.history import History
from arena.entrants.copying import own_manifest
from arena.entrants.size import is_document
from arena.entrants.stored import stored_manifest
from arena.errors import DamagedData
from arena.history.editions import Correction, LastEdition
from arena.history.view import RunView
from arena.stats.groups import group_marks
from arena.store.entrants import StoredEntrant
from arena.store.models import Run
from arena.store.store import Store


def last_edition_in(history: History, run: Run) -> LastEdition | None:
    """Compare a run with the edition before it. Return None if there is none that can be read."""
    before = history.editions_before(run) if run.edition else []
    if not before:
        return None
    try:
        view = history.view(before[-1])
    except DamagedData:  # The season's table tells of the damage.
        return None
    ids = history.ids
    keys = {ids.today(bot.id): key for key, bot in run.entrants.items()}
    rows = view.ranking.standings
    are_comparable = not group_marks(rows)
    last = LastEdition(before[-1].title, {}, set(), set())
    for row in rows:
        key = keys.get(ids.today(view.entrants[row.bot].id))
        if key is None:
            continue
        last.played.add(key)
        if row.rank and are_comparable:
            last.ranks[key] = row.rank
    last_versions = {ids.today(bot.id): bot for old in before for bot in old.setup.entrants}
    for id_, key in keys.items():
        then = last_versions.get(id_)
        if then and _has_new_code(history.store, run.entrants[key], then):
            last.new_code.add(key)
    return last


def _has_new_code(store: Store, now: StoredEntrant, then: StoredEntrant) -> bool:
    """Whether a bot's own code or parameters differ. A file that all the bots share is nobody's."""
    if now.version == then.version or now.season_version == then.season_version:
        return False
    if (now.info.name, now.params) != (then.info.name, then.params):
        return True
    files = _own_code(store, now)
    return not files or files != _own_code(store, then)


def _own_code(store: Store, bot: StoredEntrant) -> dict[str, str]:
    """Return the hash of each of a stored bot's own files, but for its documents."""
    manifest = stored_manifest(store, bot.source.digest)
    code = {name: file_hash for name, file_hash in manifest.items() if not is_document(name)}
    return own_manifest(code, bot.source.location)


def correction_in(history: History, view: RunView) -> Correction | None:
    """Say which earlier runs an edition's run has corrected, or return None if it is the first."""
    run = view.run
    earlier = [other for other in history.runs_of_edition(run) if other.id < run.id]
    if not earlier:
        return None
    meetings = history.store.meetings(run)
    numbers = {meetings.get(match.number): match.number for match in view.ranking.matches}
    matches = {}
    for other in earlier:
        for number, meeting in history.store.meetings(other).items():
            if meeting and meeting in numbers:
                matches[other.id, number] = numbers[meeting]
    return Correction(run.started[:10], [other.id for other in earlier], matches)
