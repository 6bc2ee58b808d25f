"""The runs that the site shows besides its ladder's: its tournament's editions and finals."""

from dataclasses import replace

from arena.course.editions import correction_in
from arena.course.history import History
from arena.course.ids import Ids
from arena.course.opening import finals_of
from arena.course.seasons import Overview, overview_of
from arena.history.editions import Correction
from arena.site.visits import Visit
from arena.stats.season import SeasonRow
from arena.store.models import Run
from arena.text import fold


def revision(now: Visit) -> object:
    """Return a value that changes whenever the season may have changed."""
    return now.edits, tuple(now.store.tournament_runs())


def public_runs(now: Visit) -> dict[int, tuple[History, Run]]:
    """Return each public run and the history that it belongs to, by the run's number."""
    histories = []
    if not _hides_own_runs(now.history):
        histories.append(now.history)
    histories += finals_of(now.history)
    runs = {}
    for history in histories:
        for run in history.published():
            runs[run.id] = (history, run)
    return runs


def corrections(now: Visit) -> dict[int, int]:
    """Return the number of the public run that has taken the place of each corrected run."""

    def make() -> dict[int, int]:
        public = public_runs(now).values()
        present = {(run.season, fold(run.edition)): run.id for _, run in public if run.edition}
        numbers = {}
        for history in {history.season: history for history, _ in public}.values():
            for run in history.runs:
                number = present.get((run.season, fold(run.edition or "")), run.id)
                if number != run.id:
                    numbers[run.id] = number
        return numbers

    return now.site.corrections.get(revision(now), make)


def id_after_correction(now: Visit, game: str, present: int) -> str:
    """Return the id that a corrected run's game has in the `present` run, or "" if it is gone."""

    def make() -> Correction | None:
        history, run = public_runs(now)[present]
        return correction_in(history, history.view(run))

    correction = now.site.corrected_matches.get((present, revision(now)), make)
    run, match, number = map(int, game.split("."))
    if correction is None or (run, match) not in correction.matches:
        return ""
    return f"{present}.{correction.matches[run, match]}.{number}"


def is_public(now: Visit, run: Run) -> bool:
    """Whether anyone may see the run's games.

    An unfinished run's games stay hidden, since it may be resumed on the same dice.
    """
    if run.kind == "ladder":
        return bool(run.finished) and run.season == now.season
    return run.id in now.site.public_runs.get(revision(now), lambda: set(public_runs(now)))


def history_with(now: Visit, run: Run) -> History:
    """Return the history that a public run belongs to."""
    if run.season == now.season:
        return now.history
    history, _ = public_runs(now)[run.id]
    return history


def ids_of(now: Visit, history: History) -> Ids:
    """Return the history's ids. They are made from everyone on the roster, so they are kept."""
    return now.site.ids.get((history.season, revision(now)), lambda: history.ids)


def overview(now: Visit) -> Overview:
    def make() -> Overview:
        history = now.history
        full_overview = overview_of(history, finals_of(history))
        return replace(full_overview, own=[]) if _hides_own_runs(history) else full_overview

    return now.site.seasons.get(revision(now), make)


def row_in_season(overview: Overview, label: str) -> SeasonRow | None:
    """Return the bot's row in the season's standings, or None if it has none."""
    if not overview.season:
        return None
    return next((row for row in overview.season.standings if row.bot == label), None)


def _hides_own_runs(history: History) -> bool:
    """Whether the tournament is a course without editions.

    In a course, a run that is no edition is the organiser's own trial.
    """
    return history.has_roster and not history.editions()
