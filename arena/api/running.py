"""The way from a tournament file to its stored run, its summary and its page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.api.results import Results
from arena.config.file import TournamentFile, read_tournament
from arena.config.settings import Settings
from arena.entrants.choices import with_isolation_for
from arena.entrants.discovery import Finder, open_finder
from arena.entrants.field import field_of, with_secret_keys
from arena.entrants.shelf import with_hand_edits
from arena.errors import InputError
from arena.files import shown
from arena.history import corrections
from arena.history.changes import changes_in
from arena.history.opening import earlier_runs, history_of, note_sources, warn_of_unknown_aliases
from arena.history.ownership import claim_folder
from arena.news import emit, listening, note
from arena.report import brief, summary
from arena.report.logs import write_logs
from arena.report.pages import page_name, write_report
from arena.report.saving import check_page_path
from arena.store.store import Store
from arena.text import count
from arena.tournament.news import RunFinished, plugin_listener
from arena.tournament.planning import choose_format
from arena.tournament.reuse import why_played_again
from arena.tournament.runner import FinishedRun, play
from arena.tournament.spec import RunSpec


@dataclass(frozen=True)
class Request:
    """What `arena run` or `arena.run` was asked to do. The latter explains the fields."""

    path: Path
    keys: Mapping[str, Any] = field(default_factory=dict)
    """Those that replace the file's."""
    bots: object = None
    """As a script gave them."""
    workers: int | None = None
    store: Path | bool = True
    report: Path | bool = True
    edition: str | None = None
    update: Sequence[str] = ()
    fresh: bool = False
    cluster: str | None = None
    details: bool = False

    def __post_init__(self) -> None:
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
        file = read_tournament(self.path, self.keys)
        settings = with_isolation_for(self.bots, file.settings, "isolation" in file.written)
        store = self.store if isinstance(self.store, Path) else None
        return replace(file, settings=replace(settings, workers=self.workers, store=store))


OpenFinder = Callable[[Settings], AbstractContextManager[Finder]]


def play_file(request: Request) -> Results:
    file = request.read()
    file = replace(file, settings=with_hand_edits(file.settings, write=bool(request.store)))
    with planned(request, file, open_finder) as (spec, finder):
        return play_planned(request, spec, finder)


@contextmanager
def planned(
    request: Request, file: TournamentFile, opening: OpenFinder
) -> Iterator[tuple[RunSpec, Finder]]:
    """What to play, and the finder that holds its bots' files."""
    edition, update, stored = request.edition, request.update, bool(request.store)
    if edition:
        corrections.refuse_empty_store(file.settings.store_path)
    with ExitStack() as stack:
        with earlier_runs(file.settings, stored) as history:
            corrected = corrections.edition_to_correct(history, edition, update)
            then = corrected
            if not (corrected or update):
                then = corrections.edition_played_again(history, edition)
            if then:
                file = corrections.settings_then(history, then, file, request.keys)
            settings = file.settings
            finder = stack.enter_context(opening(settings))
            field = field_of(file, finder, history, corrected, update, least=settings.players)
            if any(bot.person for bot in (*field.entrants, *field.barred)):
                if stored and not corrected:
                    claim_folder(settings)
                with Store(settings.store_path if stored else None, create=True) as store:
                    field = with_secret_keys(field, history, edition, store.secret)
            spec = RunSpec("run", settings, field, choose_format(file, field), edition)
            warn_of_unknown_aliases(history)
            if edition and not history.editions():
                note(f"{edition} begins a new season in {shown(settings.store_path)}.")
        spec = replace(spec, fresh=request.fresh, cluster=request.cluster)
        yield replace(spec, in_the_file=file.in_the_file), finder


def play_planned(request: Request, spec: RunSpec, finder: Finder) -> Results:
    """The results are told before anything is written that could fail."""
    settings = spec.settings
    with Store(settings.store_path if request.store else None, create=True) as store:
        with listening(plugin_listener()):
            finished = play(spec, store, finder.launcher)
            note_sources(settings, store, finished.run.season)
            results = replace(Results.of(finished.view.results, store), reused=finished.reused)
            emit(RunFinished(results))
        _sum_up(finished, spec, request.details)
        if request.report is False:
            return results
        usual = settings.results_dir / page_name(store, finished.run)
        page = request.report if isinstance(request.report, Path) else usual
        write_report(history_of(settings, store), finished.run, page)
    note(f"Report: {shown(page)}")
    return replace(results, report=page)


def _sum_up(finished: FinishedRun, spec: RunSpec, details: bool) -> None:
    view, run, store = finished.view, finished.run, finished.view.store
    hint, played = summary.replay_hint(store, run), len(finished.tallies) - finished.reused
    lines = summary.not_loaded_lines(spec.field.not_loaded, spec.settings.people)
    lines += summary.absence_lines(spec.field.absent)
    lines += summary.fault_lines(view.outcome.faults, hint)
    if store.path:
        lines = ["", *map(brief.change_line, changes_in(view)), *lines]
        lines += brief.habit_lines(view, hint)
        lines += summary.time_lines(view.outcome.profiles) if details else []
        reused = f", and reused {finished.reused:,}" if finished.reused else ""
        lines.append(f"Run {run.id}: played {count(played, 'match')}{reused}.")
        if played and not spec.fresh:
            lines += filter(None, [why_played_again(store, run, details)])
    note(*lines)
    note(*write_logs(finished.logs, store, run.id))
