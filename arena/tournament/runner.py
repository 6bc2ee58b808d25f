"""Playing a `RunSpec` from its first stage to its stored results."""

import math
import random
from collections.abc import Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import asdict, dataclass, replace

from arena.analysis.summary import Findings, MatchSummary
from arena.entrants.stored import keep_code
from arena.errors import ArenaError, InputError
from arena.game.dice import one_way
from arena.game.records import Records
from arena.history.view import RunView, public_faults
from arena.hosting.launchers import Launcher
from arena.news import emit, note, task
from arena.solver.cache import solve
from arena.solver.judging import is_estimated
from arena.solver.layout import NotSolvable
from arena.solver.round_cap import cap_matters
from arena.stats.groups import ranked_in_groups
from arena.stats.results import Match, PlainResults
from arena.stats.standings import in_name_order, match_of, standings_of, with_stand_ins
from arena.stats.tally import Tally
from arena.store.models import BatchNotes, Outcome, Run, StoredBatch, StoredMatch, pack
from arena.store.store import Store
from arena.strategies.solved import cannot_be_estimated
from arena.tournament import cautions, reuse, seeds
from arena.tournament.compiling import compiling_meanwhile
from arena.tournament.executors import Executor, Processes
from arena.tournament.formats.base import Table, check_schedule
from arena.tournament.formats.in_stages import UntilDecided
from arena.tournament.news import MatchFinished
from arena.tournament.schedule import MAX_DEALS_A_BATCH, Scheduler
from arena.tournament.spec import RunSpec
from arena.tournament.worker import Worker


@dataclass(frozen=True)
class FinishedRun:
    view: RunView
    tallies: list[Tally]
    """Each match's tally, in order. These and `findings` know the entrants by their keys."""
    findings: Findings
    """The findings include what is not stored: the bots' logs, and a review's mistakes."""
    reused: int
    """How many matches were taken from the store."""

    @property
    def run(self) -> Run:
        return self.view.run

    @property
    def logs(self) -> dict[str, str]:
        """The log of each bot that printed something, by the bot's label."""
        labels = self.view.labels
        bots = self.findings.bots
        return {labels[key]: bot.log(labels) for key, bot in bots.items() if bot.printed}


def play(spec: RunSpec, store: Store, launcher: Launcher) -> FinishedRun:
    """Play a run from its first stage to its last, store it, and return it finished.

    A match that is stored already, with the same bots, dice and terms, is reused.
    """
    spec = spec.with_settings(isolation=launcher.hosting.isolation)
    has_script_class = any(bot.source.kind == "object" for bot in spec.field.entrants)
    if has_script_class and not launcher.in_this_process:
        raise InputError(
            "A class that a script defines plays in the script's process, and other people's code "
            "only in a sandbox. Put the class in a file of its own and pass that file's path. "
            "Or pass isolation='none', which gives that code all your rights."
        )
    if not spec.quiet:
        cautions.warn_of_settings(spec)
        cautions.warn_of_bots(spec)
    spec, estimated = _solve(spec)
    runtime = launcher.runtime
    with closing(_executor(spec, launcher)) as executor:
        seed = seeds.drawn_seed() if spec.settings.seed is None else spec.settings.seed
        run = reuse.new_run(spec, seed, store, executor.environment, runtime)
        run = seeds.begin(store, spec, run)
        try:
            if spec.kind == "run":
                cautions.warn_of_seed(store, run, spec)
            spec.joins.before_playing(run, store)
            if store.path:
                keep_code(store, run, launcher.hosting.snapshot)
            stages = _Stages(spec, store, run)
            # In this process, a progress bar would cover a debugger's prompt.
            stages.play(executor, with_progress=not (launcher.in_this_process or spec.quiet))
            finished = stages.finish(estimated)
            spec.joins.after_playing(run, store)
            return finished
        except BaseException:
            with suppress(ArenaError):
                store.release(run)
            raise


def _solve(spec: RunSpec) -> tuple[RunSpec, bool]:
    """Solve the game if the analysis or a bot needs it, before any bot's clock runs.

    Return the spec, with the analysis turned off if the rules cannot be solved. Also return whether
    the chances to win are only estimated, which is True too if nothing was solved.
    """
    settings = spec.settings
    analysis = settings.analysis
    estimated = True
    if analysis or any(bot.info.needs_solution for bot in spec.field.entrants):
        try:
            with compiling_meanwhile(settings):
                solution = solve(settings.rules, estimate=True)
                estimated = is_estimated(solution, settings.players)
        except NotSolvable as error:
            analysis = False
            if not spec.quiet:
                note(f"{error} Playing without analysis.")
    if not analysis and settings.rank_by != "win_rate":
        note("There is no analysis, so the standings are ranked by win_rate.")
        spec = spec.with_settings(rank_by="win_rate")
    return spec.with_settings(analysis=analysis), estimated


def _executor(spec: RunSpec, launcher: Launcher) -> Executor:
    """Return what will do the run's tasks: a cluster, this process, or worker processes."""
    settings = spec.settings
    worker = Worker(launcher, settings.analysis, spec.reviewed)
    if spec.cluster:
        from arena.tournament.cluster import Cluster  # It needs an extra.

        return Cluster(worker, spec.cluster)
    if launcher.in_this_process:
        return Executor(worker)
    matches = spec.format.make(random.Random(0)).match_count() or settings.worker_count
    batches = matches * (settings.players + settings.games // MAX_DEALS_A_BATCH)
    workers = min(settings.worker_count, batches)
    return Processes(worker, workers, spec.field.entrants, settings.players)


class _Stages:
    """This plays a run stage by stage, and holds what has been played so far."""

    def __init__(self, spec: RunSpec, store: Store, run: Run) -> None:
        self._spec = spec
        self._settings = spec.settings
        self._store = store
        self._run = run
        self._bots = {bot.key: bot for bot in spec.field.entrants}
        self._format = spec.format.make(random.Random(one_way("draw", run.seed)))
        self._tables: list[Sequence[Table]] = []
        self._played: list[list[Match]] = []
        self._tallies: list[Tally] = []
        if isinstance(self._format, UntilDecided):
            self._tallies = self._format.tallies  # It reads them to decide when to stop.
        self._meetings: list[str] = []
        self._findings = Findings()
        self._reused = 0

    def play(self, executor: Executor, with_progress: bool) -> None:
        """Play one stage after another, until the format asks for no more."""
        settings = self._settings
        matches = self._format.match_count()
        scheduler = Scheduler(self._store, self._run, executor, self._bots, settings.analysis)
        usual_deals = math.ceil(settings.games / settings.players)
        games = matches * usual_deals * settings.players if matches else None
        progress = task("", "games", games) if with_progress else nullcontext()
        with progress:
            while tables := list(self._format.next_stage(self._played)):
                deals = self._format.deals(self._played, usual_deals)
                scheduled = self._schedule(tables, deals)
                self._tables.append(tables)
                self._played.append([])
                for match, summary in scheduler.play(scheduled):
                    self._add_match(match, summary)

    def finish(self, estimated: bool) -> FinishedRun:
        """Work out the results, store the run as finished, and return it.

        `estimated` says whether the solver's chances to win are estimates in this run.
        """
        findings = self._findings
        results = self._results(estimated)
        outcome = Outcome(
            results=results,
            by_elo=results.by_elo,
            profiles={
                key: findings.bots[key].profile(bot.info.description, self._settings.rules)
                for key, bot in self._bots.items()
            },
            faults=list(findings.faults.values()),
            highlights={title: game for title, (_, game) in sorted(findings.highlights.items())},
        )
        meetings = list(zip(self._meetings, self._tallies))
        self._store.finish(self._run, meetings, results.games, outcome)
        view = RunView(self._store, self._run, outcome=outcome)
        return FinishedRun(view, self._tallies, findings, self._reused)

    def _add_match(self, match: StoredMatch, summary: MatchSummary) -> None:
        """Add a finished match to the current stage, and tell the listeners."""
        if not self._settings.same_dice:
            summary.tally.drop_groups()
        result = match_of(summary.tally, match.number, match.stage, self._settings.rank_by)
        self._played[-1].append(result)
        self._tallies.append(summary.tally)
        self._meetings.append(reuse.meeting_of(match, self._run, self._bots))
        self._findings.merge(summary.findings)
        emit(MatchFinished(in_name_order(result, self._run.labels)))

    def _schedule(self, tables: Sequence[Table], deals: int) -> list[StoredMatch]:
        """Store the next stage's matches, and return them with their ids in the store."""
        stage = len(self._played) + 1
        first_number = len(self._tallies) + 1
        seated = [tuple(sorted(table)) for table in tables if len(table) != 1]  # One is a bye.
        check_schedule(len(self._tallies) + len(seated))
        self._check_stage(tables, seated, deals)
        matches = [
            StoredMatch(0, number, keys, stage, deals)
            for number, keys in enumerate(seated, first_number)
        ]
        keyed = [(reuse.match_key(match, self._run, self._bots), match) for match in matches]
        stored = self._store.schedule(self._run, keyed, reuse=not self._spec.fresh)
        self._reused += sum(is_reused for _, is_reused in stored)
        return [replace(match, id=match_id) for match, (match_id, _) in zip(matches, stored)]

    def _check_stage(
        self, tables: Sequence[Table], seated: Sequence[tuple[str, ...]], deals: int
    ) -> None:
        """Refuse a stage that cannot be played. `seated` is its tables without the byes."""
        players = self._settings.players
        are_entrants = self._bots.keys() >= {key for table in tables for key in table}
        are_full = all(len(set(table)) == len(table) == players for table in seated)
        are_different = len(set(seated)) == len(seated)
        if not (seated and are_entrants and are_full and are_different and deals > 0):
            raise ArenaError(
                f"The format {self._spec.format.name} must give each stage different tables "
                f"of {players} different entrants, and at least one deal."
            )

    def _results(self, estimated: bool) -> PlainResults:
        """Rank the bots, and return the results of all the stages that were played.

        The results know the bots by their keys. `estimated` says whether the solver's chances to
        win are estimates in this run.
        """
        spec = self._spec
        settings = self._settings
        tallies = self._tallies
        if not tallies:
            raise ArenaError(f"The format {spec.format.name} scheduled no match.")
        # Marks are a format's own figures to rank by, such as the points of a Swiss tournament.
        marks = self._format.marks(self._played)
        by_elo = not self._format.same_opponents
        keys = sorted(self._bots, key=self._run.labels.__getitem__)
        yardsticks = {key for key, bot in self._bots.items() if bot.yardstick}
        rows = standings_of(keys, tallies, settings.rank_by, marks, by_elo, yardsticks)
        rows = with_stand_ins(rows, {key for key, bot in self._bots.items() if bot.stand_in})
        # A sample of the tables may leave groups of bots that no match connects.
        if spec.format.name == "round-robin":
            rows = ranked_in_groups(rows, (tally.bots for tally in tallies))
        stages = []
        # The tables are listed only for a format that plays in rounds.
        if len(self._tables) > 1 or marks:
            stages = [tuple(map(tuple, tables)) for tables in self._tables]
        not_loaded = [{"file": bad.file, "error": bad.error} for bad in spec.field.not_loaded]
        return PlainResults(
            name=settings.name,
            seed=self._run.seed,
            rules=asdict(settings.rules),
            games=sum(tally.games for tally in tallies),
            decisions=sum(bot.decisions for bot in self._findings.bots.values()),
            standings=tuple(replace(row, note=self._caveat(row.bot, estimated)) for row in rows),
            matches=tuple(match for stage in self._played for match in stage),
            not_loaded=tuple(not_loaded),
            faults=public_faults(self._findings.faults.values()),
            format=spec.format.name,
            players=settings.players,
            rank_by=settings.rank_by,
            stages=tuple(stages),
            disqualified=tuple(label for _, label in self._run.setup.disqualified),
            estimated=estimated and settings.analysis,
            by_elo=by_elo,
        )

    def _caveat(self, key: str, estimated: bool) -> str | None:
        """Return the standings' note that a bot plays only approximately, or None if it needs none.

        A bot gets one if it plays by the solved game, and the chances in this run are `estimated`
        or do not hold under its round cap.
        """
        if self._bots[key].info.needs_solution and cap_matters(self._settings.rules):
            return "an approximation: it plays as if there were no round cap"
        if not (self._bots[key].info.needs_solution and estimated):
            return None
        if cannot_be_estimated(self._settings.rules):
            return "an approximation: these rules cannot be estimated, so it plays as MaxScore"
        return "an approximation: it plays by estimated chances"


def store_game(spec: RunSpec, seed: str, seated: tuple[str, ...], records: Records) -> str:
    """Store a game that people played, as a run of one match with one deal, and return its id.

    The spec's entrants are the bots among the `seated` keys.
    """
    with Store(spec.settings.store_path, create=True) as store:
        run = store.begin(reuse.new_run(spec, seed, store))
        match = StoredMatch(0, 1, seated, 1, 1)
        match_id, _ = store.schedule(run, [("", match)], reuse=False)[0]
        # True marks the batch as depending on the machine, so the match is never reused.
        batch = StoredBatch(0, 0, True, pack(BatchNotes()), records.to_bytes())
        store.add_batch(match_id, batch, 1)
        store.finish(run, [("", None)], games=1, outcome=Outcome())
    return f"{run.id}.1.1"
