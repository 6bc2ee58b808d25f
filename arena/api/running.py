"""The way from a tournament file to its table and its page, in the five steps of `play_file`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.api.finding import open_finder
from arena.api.results import Results
from arena.config.file import TournamentFile, read_tournament
from arena.entrants.choices import with_isolation_for
from arena.entrants.discovery import Finder
from arena.entrants.field import Field
from arena.errors import ArenaError, InputError
from arena.files import shown
from arena.history.changes import changes_in
from arena.news import emit, listening, note
from arena.report import brief, summary
from arena.report.logs import write_logs
from arena.report.pages import page_name, page_of
from arena.report.saving import check_page_path, write_page
from arena.store.models import Run
from arena.store.store import Store
from arena.text import count
from arena.tournament.joins import Joins
from arena.tournament.news import RunFinished, RunReported, plugin_listener
from arena.tournament.planning import choose_format
from arena.tournament.runner import FinishedRun, play
from arena.tournament.spec import RunSpec
from arena.tournament.why_again import why_played_again


@dataclass(frozen=True)
class RunRequest:
    """A request holds what `arena run` or `arena.run` was asked. The latter explains the fields."""

    path: Path
    keys: Mapping[str, Any] = field(default_factory=dict)
    """These replace the file's keys of the same names."""
    bots: object = None
    """These are the bots just as a script gave them."""
    workers: int | None = None
    store: Path | bool = True
    report: Path | bool = True
    edition: str | None = None
    update: Sequence[str] = ()
    fresh: bool = False
    cluster: str | None = None
    details: bool = False

    def __post_init__(self) -> None:
        """Trim the edition's name, and refuse an edition or a page's path that cannot be used."""
        if self.edition is not None:
            object.__setattr__(self, "edition", str(self.edition).strip())
            if not 0 < len(self.edition) <= 100:
                raise InputError("An edition's name must be 1 to 100 characters.")
            if self.store is False:
                raise InputError(
                    "An edition counts only if it is stored, so store cannot be False."
                )
        if isinstance(self.report, Path):
            check_page_path(self.report)

    def read(self) -> TournamentFile:
        """Read the tournament file, with the request's keys and settings in place of its own."""
        file = read_tournament(self.path, self.keys)
        settings = with_isolation_for(self.bots, file.settings, "isolation" in file.written)
        store = self.store if isinstance(self.store, Path) else None
        return replace(file, settings=replace(settings, workers=self.workers, store=store))


def play_file(request: RunRequest) -> Results:
    """Play the tournament file that the request names, show the results, and return them."""
    file = request.read()  # 1. Read the file.
    joins = joins_for(request, file)
    file = joins.amend(file)
    with open_finder(file.settings) as finder:
        bots = joins.field_of(file, finder)  # 2. Find who plays.
        spec = plan(request, file, bots, joins)  # 3. Choose who meets whom.
        return play_and_show(request, spec, finder)


def joins_for(request: RunRequest, file: TournamentFile, is_watched: bool = False) -> Joins:
    """Return the `Joins` for a run: the steps that a course adds to it, such as corrections.

    A tournament without people or editions gets the plain `Joins`, which add nothing.
    """
    if not (file.settings.course.is_used or request.edition or request.update):
        return Joins()
    from arena.course.joins import CourseJoins

    is_stored = bool(request.store)
    return CourseJoins(request.edition, request.update, request.keys, is_stored, is_watched)


def plan(request: RunRequest, file: TournamentFile, bots: Field, joins: Joins) -> RunSpec:
    """Choose who meets whom, and return the spec of the run."""
    return RunSpec(
        "run",
        file.settings,
        bots,
        choose_format(file, bots),
        edition=request.edition,
        fresh=request.fresh,
        cluster=request.cluster,
        joins=joins,
    )


def play_and_show(request: RunRequest, spec: RunSpec, finder: Finder) -> Results:
    """Play the run, and show its table, its summary and its page.

    The table is shown before anything is written that could fail. The plugins are told last, so
    that they get the page, but they are told even if it cannot be written.
    """
    store_path = spec.settings.store_path if request.store else None
    with Store(store_path, create=True) as store, listening(plugin_listener()):
        finished = play(spec, store, finder.launcher)  # 4. Play the matches, and store them.
        last_edition = spec.joins.last_edition(finished.run, store)
        results = Results.of(finished.view, last_edition, finished.reused)
        emit(RunFinished(results))  # 5. Show the table, the summary and the page.
        try:
            _sum_up(finished, spec, request.details)
            results = replace(results, report=_write_page(request, spec, finished.run, store))
        except ArenaError:
            emit(RunReported(results))
            raise
        emit(RunReported(results))
    return results


def _write_page(request: RunRequest, spec: RunSpec, run: Run, store: Store) -> Path | None:
    """Write the run's page and return its path, unless the request wants none."""
    if request.report is False:
        return None
    page = spec.settings.results_dir / page_name(store, run)
    if isinstance(request.report, Path):
        page = request.report
    write_page(page, page_of(spec.joins.page_contents(run, store)))
    note(f"Report: {shown(page)}")
    return page


def _sum_up(finished: FinishedRun, spec: RunSpec, details: bool) -> None:
    """Print the summary under the standings, and write the bots' logs."""
    view = finished.view
    hint = summary.replay_hint(view.store, view.run)
    lines = summary.not_loaded_lines(spec.field.not_loaded)
    lines += spec.joins.remarks()
    lines += summary.fault_lines(view.outcome.faults, hint)
    if view.store.path:
        lines = ["", *map(brief.change_line, changes_in(view)), *lines]
        lines += brief.habit_lines(view, hint)
        if details:
            lines += summary.time_lines(view.outcome.profiles)
        lines += _lines_on_reuse(finished, spec, details)
    note(*lines)
    note(*write_logs(finished.logs, view.store, view.run.id))


def _lines_on_reuse(finished: FinishedRun, spec: RunSpec, details: bool) -> list[str]:
    """Return lines on how many matches were played and reused, and why any were played again."""
    played = len(finished.tallies) - finished.reused
    reused = f", and reused {finished.reused:,}" if finished.reused else ""
    lines = [f"Run {finished.run.id}: played {count(played, 'match')}{reused}."]
    if played and not spec.fresh:
        why = why_played_again(finished.view.store, finished.run, details)
        if why:
            lines.append(why)
    return lines
