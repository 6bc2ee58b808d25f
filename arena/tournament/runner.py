"""Playing a `RunSpec` from its first stage to its stored results."""

import random
import secrets
from collections.abc import Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import asdict, dataclass, replace

from arena.analysis.decisions import with_moves
from arena.analysis.summary import Findings
from arena.config.spec import RunSpec
from arena.errors import ArenaError
from arena.events import emit, note, task
from arena.formats.base import Table, check_schedule
from arena.game.dice import one_way
from arena.history.kept import keep_code
from arena.hosting.launchers import Launcher
from arena.solver.cache import solve
from arena.solver.judging import is_estimated
from arena.solver.layout import NotSolvable
from arena.stats.results import Match, Results
from arena.stats.standings import in_name_order, match_of, standings_of
from arena.stats.tally import Tally
from arena.store.models import Outcome, Run, StoredMatch
from arena.store.store import Store
from arena.strategies.solved import plays_for_points
from arena.tournament import cautions, reuse
from arena.tournament.events import MatchFinished, RunFinished
from arena.tournament.executors import Executor, Processes
from arena.tournament.schedule import MAX_DEALS_A_BATCH, Scheduler
from arena.tournament.worker import Worker

_PUBLIC_OF_A_FAULT = ("bot", "kind", "error", "file", "line", "count", "game")


@dataclass(frozen=True)
class FinishedRun:
    run: Run
    results: Results
    outcome: Outcome
    findings: Findings
    """With what is not stored in the outcome: the bots' logs, and a review's mistakes."""


def play(spec: RunSpec, store: Store, launcher: Launcher) -> FinishedRun:
    """Play the stages that the format asks for. Stored matches with the same key are reused."""
    if not spec.quiet:
        cautions.warn_of_settings(spec)
        cautions.warn_of_bots(spec)
    spec, estimated = _solve(spec)
    with closing(_executor(spec, launcher)) as executor:
        seed = secrets.token_hex(16) if spec.seed is None else spec.seed
        new = reuse.new_run(spec, seed, executor.environment)
        run, resumed = store.begin(new, resume=not spec.fresh, seed_is_drawn=spec.seed is None)
        try:
            if resumed:
                note(f"Resuming run {run.id}, which was interrupted.")
            if spec.kind == "run":
                cautions.warn_of_seed(store, run, spec)
                cautions.warn_of_uploads(store, spec)
            if store.path:
                keep_code(store, run, launcher.hosting.snapshot, (*spec.entrants, *spec.barred))
            stages = _Stages(spec, store, run)
            stages.play(executor, with_progress=not (launcher.in_this_process or spec.quiet))
            finished = stages.finish(estimated)
        except BaseException:
            with suppress(ArenaError):
                store.release(run)
            raise
    emit(RunFinished(finished.results))
    return finished


def _solve(spec: RunSpec) -> tuple[RunSpec, bool]:
    """The spec as it can be played, and whether values at its table are estimates.

    This comes before any bot's clock runs, whether for the analysis or for a bot that reads it.
    """
    analysis, estimated = spec.analysis, True
    if analysis or any(bot.info.needs_solution for bot in spec.entrants):
        try:
            estimated = is_estimated(solve(spec.rules, estimate=True), spec.players)
        except NotSolvable as error:
            analysis = False
            if not spec.quiet:
                note(f"{error} Playing without analysis.")
    if not analysis and spec.rank_by != "win_rate":
        note("There is no analysis, so the standings are ranked by win_rate.")
        spec = replace(spec, rank_by="win_rate")
    return replace(spec, analysis=analysis), estimated


def _executor(spec: RunSpec, launcher: Launcher) -> Executor:
    worker = Worker(launcher, spec.analysis, spec.reviewed)
    if spec.cluster:
        from arena.tournament.cluster import Cluster  # It needs an extra.

        return Cluster(worker, spec.cluster)
    if launcher.in_this_process:
        return Executor(worker)
    matches = spec.make_format(random.Random(0)).match_count() or spec.worker_count
    batches = matches * (spec.players + spec.games // MAX_DEALS_A_BATCH)
    return Processes(worker, min(spec.worker_count, batches), spec.entrants, spec.players)


class _Stages:
    """A run so far. The format knows the bots by their keys, and all else by their names."""

    def __init__(self, spec: RunSpec, store: Store, run: Run) -> None:
        self._spec, self._store, self._run = spec, store, run
        self._bots = {bot.name: bot for bot in spec.entrants}
        self._names = {bot.key: bot.name for bot in spec.entrants}
        self._keys = {bot.name: bot.key for bot in spec.entrants}
        self._format = spec.make_format(random.Random(one_way("draw", run.seed)))
        self._tables: list[Sequence[Table]] = []
        self._played: list[list[Match]] = []
        self._tallies: dict[StoredMatch, Tally] = {}
        self._findings, self._reused = Findings(), 0

    def play(self, executor: Executor, with_progress: bool) -> None:
        """A progress bar would cover a debugger's prompt."""
        spec, matches = self._spec, self._format.match_count()
        scheduler = Scheduler(self._store, self._run, executor, self._bots, spec.analysis)
        usual = -(-spec.games // spec.players)
        games = matches * usual * spec.players if matches else None
        with task("", "games", games) if with_progress else nullcontext():
            while tables := list(self._format.next_stage(self._played)):
                scheduled = self._schedule(tables, self._format.deals(self._played, usual))
                self._tables.append(tables)
                self._played.append([])
                for match, summary in scheduler.play(scheduled):
                    result = match_of(summary.tally, match.number, match.stage, spec.rank_by)
                    self._played[-1].append(in_name_order(result, self._keys))
                    self._tallies[match] = summary.tally
                    if not spec.same_dice:
                        summary.tally.drop_groups()
                    self._findings.merge(summary.findings)
                    emit(MatchFinished(self._named(self._played[-1][-1]), summary.tally))

    def finish(self, estimated: bool) -> FinishedRun:
        spec, found, results = self._spec, self._findings, self._results(estimated)
        outcome = Outcome(
            results=results,
            by_elo=results.by_elo,
            profiles={
                name: found.bots[name].profile(bot.info.description, spec.rules)
                for name, bot in self._bots.items()
            },
            faults=list(found.faults.values()),
            highlights={title: game for title, (_, game) in sorted(found.highlights.items())},
            evidence=[
                (reuse.meeting_key(match, self._run, self._bots), match.bots, tally.raw.stored())
                for match, tally in self._tallies.items()
                if spec.edition
            ],
            tallies=[tally.stored() for tally in self._tallies.values() if spec.edition],
        )
        self._store.finish(self._run, len(self._tallies), results.games, outcome)
        return FinishedRun(self._run, with_moves(results, self._store), outcome, found)

    def _schedule(self, tables: Sequence[Table], deals: int) -> list[StoredMatch]:
        stage, first = len(self._played) + 1, len(self._tallies) + 1
        seated = [tuple(sorted(table)) for table in tables if len(table) != 1]
        check_schedule(len(self._tallies) + len(seated))
        known = self._names.keys() >= {name for table in tables for name in table}
        full = all(len(set(table)) == len(table) == self._spec.players for table in seated)
        if not (seated and known and full and len(set(seated)) == len(seated) and deals > 0):
            raise ArenaError(
                f"The format {self._spec.format_name} must give each stage different tables "
                f"of {self._spec.players} different entrants, and at least one deal."
            )
        matches = [
            StoredMatch(0, number, tuple(self._names[key] for key in keys), stage, deals, keys)
            for number, keys in enumerate(seated, first)
        ]
        keyed = [(reuse.match_key(match, self._run, self._bots), match) for match in matches]
        found = self._store.schedule(self._run, keyed, reuse=not self._spec.fresh)
        self._reused += sum(finished for _, finished in found)
        return [replace(match, id=number) for match, (number, _) in zip(matches, found)]

    def _results(self, estimated: bool) -> Results:
        spec, tallies = self._spec, list(self._tallies.values())
        if not tallies:
            raise ArenaError(f"The format {spec.format_name} scheduled no match.")
        marks, by_elo = self._format.marks(self._played), not self._format.same_opponents
        marks = {self._names.get(key, key): each for key, each in marks.items()}
        rows = standings_of(list(self._bots), tallies, spec.rank_by, marks, by_elo)
        has_stages = len(self._tables) > 1 or bool(marks)
        faults = self._findings.faults.values()
        return Results(
            name=spec.name,
            seed=self._run.seed,
            rules=asdict(spec.rules),
            games=sum(tally.games for tally in tallies),
            decisions=sum(bot.decisions for bot in self._findings.bots.values()),
            standings=tuple(replace(row, note=self._caveat(row.bot, estimated)) for row in rows),
            matches=tuple(self._named(match) for stage in self._played for match in stage),
            not_loaded=tuple({"file": each.file, "error": each.error} for each in spec.not_loaded),
            faults=tuple({key: getattr(f, key) for key in _PUBLIC_OF_A_FAULT} for f in faults),
            format=spec.format_name,
            players=spec.players,
            rank_by=spec.rank_by,
            stages=tuple(
                tuple(tuple(self._names[key] for key in table) for table in stage)
                for stage in self._tables
                if has_stages
            ),
            disqualified=spec.barred_names,
            estimated=estimated and spec.analysis,
            run=self._run.id,
            reused=self._reused,
            by_elo=by_elo,
        )

    def _named(self, match: Match) -> Match:
        return in_name_order(match, self._names)

    def _caveat(self, name: str, estimated: bool) -> str | None:
        if not (self._bots[name].info.needs_solution and estimated):
            return None
        if plays_for_points(self._spec.rules, self._spec.players):
            return "an approximation: these rules are too large to solve, so it plays as MaxScore"
        return "an approximation: it plays by estimated chances"
