"""Private games against `Optimal`: the trial of a draft, and the figures of a version.

They are short, and someone is waiting, so they are played in this process and stored nowhere.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import msgspec

from arena import strategies
from arena.analysis.own_review import OwnReview, Reviewer
from arena.analysis.summary import Findings, MatchSummary, read_notes
from arena.api.finding import open_finder
from arena.api.workbench.replay_bot import Answers, answers_in
from arena.config.course.people import Person
from arena.config.settings import Settings
from arena.contest.intake.files import File, Refused
from arena.contest.intake.submission import Submission, prepare
from arena.contest.intake.uploads import bot_of, submission_of
from arena.contest.results.grading import estimate_from
from arena.contest.results.measuring import measure_of
from arena.entrants.discovery import Finder, installed_bot
from arena.entrants.folder import NotLoaded
from arena.entrants.params import missing_params
from arena.errors import InputError
from arena.game.dice import one_way
from arena.game.entrant import Entrant
from arena.game.faults import ILLEGAL_MOVE, TIMEOUT
from arena.game.records import Records
from arena.game.seats import rotated
from arena.hosting.asking_again import Rerun
from arena.hosting.batches import Batch
from arena.hosting.launchers import Launcher
from arena.hosting.playing import play_batch
from arena.hosting.snapshot import Snapshot
from arena.report.coaching import habit_lines
from arena.report.for_authors import problem_in_loading, problem_in_play
from arena.report.held import MAX_THROWS, throw_of_mistake
from arena.report.viewer import viewer_trace
from arena.solver.judging import KINDS, VOID_STOP
from arena.stats.gains import gain_of
from arena.stats.standings import standings_of
from arena.store.drafts import Trial, Tried
from arena.store.entrants import Labels
from arena.store.graded import Measure
from arena.store.models import RunFault, StoredBatch, StoredMatch
from arena.store.store import Store
from arena.store.uploads import StoredUpload
from arena.text import fingerprint
from arena.tournament.seeds import drawn_seed

DRAFT = "my_bot.py"
TRIAL_GAMES, VERSION_GAMES = 1000, 4000
_FIRST_DEALS = 10
_THINKING_SECONDS = 1.0
"""A slower draft plays fewer games."""
_HABITS = 3
_OWN = "0"
_EARLY_SECONDS = 3.0
"""A draft that has not loaded by then is reported at once, and then given its whole limit."""


@dataclass
class _Match:
    """Whoever plays it with this seed meets the same dice."""

    launcher: Launcher
    bot: Entrant
    players: int
    seed: str
    deals: int
    watches_returns: bool = False

    def batch(self, rotation: int) -> Batch:
        bots = self.bot, *[installed_bot(strategies.Optimal)] * (self.players - 1)
        table = tuple(replace(bot, fixed_key=str(at)) for at, bot in enumerate(bots))
        batch = Batch(self.seed, 1, rotated(table, rotation), rotation, range(self.deals))
        return replace(batch, watches_returns=self.watches_returns)

    @cached_property
    def stored(self) -> StoredMatch:
        return StoredMatch(0, 1, tuple(map(str, range(self.players))), 1, self.deals)

    @cached_property
    def played(self) -> list[StoredBatch]:
        return [play_batch(self.launcher, self.batch(each)) for each in range(self.players)]

    @cached_property
    def notes(self) -> Findings:
        found = Findings()
        for batch in self.played:
            read_notes(found, self.stored, batch)
        return found

    @cached_property
    def reviewer(self) -> Reviewer:
        return Reviewer(self.launcher.hosting.rules, self.players, _OWN)

    @cached_property
    def summary(self) -> MatchSummary:
        summary = self.reviewer.analyser.summarise(self.stored, self.played, 0.0)
        self.reviewer.add(summary)
        return summary

    @property
    def measure(self) -> Measure:
        rows = standings_of(list(self.stored.bots), [self.summary.tally])
        own = next(row for row in rows if row.bot == _OWN)
        return measure_of(own, self.notes.faults.values())


def try_draft(settings: Settings, trial: Trial, snapshot: Snapshot) -> None:
    with Store(settings.store_path) as store:
        code, person = store.drafts.code_of(trial), settings.course.people.by_id.get(trial.person)
    found = Tried("You are no longer on the roster.")
    if code is not None and person:
        with open_finder(settings, snapshot) as finder:
            found = _try(finder, person, code, partial(_conclude, settings, trial))
    _conclude(settings, trial, found)


def _conclude(settings: Settings, trial: Trial, found: Tried) -> None:
    with Store(settings.store_path) as store:
        store.drafts.conclude(trial, found)


def _try(finder: Finder, person: Person, code: str, tell_early: Callable[[Tried], None]) -> Tried:
    settings = finder.settings
    try:
        bot = _load(finder, person, prepare([File.of((DRAFT,), code.encode())]), tell_early)
    except Refused as error:
        return Tried(f"It cannot play: {error}.")
    if isinstance(bot, Tried):
        return bot
    match = _Match(finder.launcher, bot, settings.players, drawn_seed(), 1)
    for deals in (_FIRST_DEALS, None):  # A bot that hangs or is slow shows that early.
        if not match.notes.faults:
            pace = match.notes.bots[_OWN].seconds / match.deals
            most = min(-(-TRIAL_GAMES // settings.players), int(_THINKING_SECONDS / (pace + 1e-9)))
            match = replace(match, deals=deals or most) if (deals or most) > match.deals else match
    labels = Labels(dict.fromkeys(match.stored.bots, "Optimal") | {_OWN: "Your draft"})
    log = match.notes.bots[_OWN].log(labels)
    if match.notes.faults:
        return _of_first_fault(match, log)
    found = Tried(own=match.measure, log=log)
    review = match.reviewer.review(None, labels)
    found.warnings = [
        each.removeprefix("Warning: ") for each in habit_lines("It", review.profile, None)
    ]
    if "void" in review.profile.examples:  # A warning has told of that habit.
        review.habits = [each for each in review.habits if each.kind != KINDS[VOID_STOP]]
    found.habits = msgspec.to_builtins(review.habits[:_HABITS])
    _add_game(found, match, review, labels)
    if current := _current(finder, person):
        other = replace(match, bot=current)
        found.current = other.measure
        size, (low, high) = gain_of([((match.summary.tally, _OWN), (other.summary.tally, _OWN))])
        shown = match.measure.win_rate - other.measure.win_rate  # These stop at 0 and 1.
        found.gain = shown, (low + shown - size, high + shown - size)
    if settings.course.grading and found.own:
        with suppress(InputError), Store(settings.store_path) as store:  # `grades` will say so.
            found.grade = estimate_from(finder, store, found.own)
    return found


def _line_at(file: str, line: int) -> int:
    return line if file.endswith(f"/{DRAFT}") else 0


def _load(
    finder: Finder, person: Person, submission: Submission, tell_early: Callable[[Tried], None]
) -> Entrant | Tried:
    """Return the draft's bot, or else why it has none.

    Nothing tells an endless loop from slow work but waiting. So its author hears early where the
    draft is busy, and the draft is then loaded again with all the time that the limits allow.
    """
    launcher, limits = finder.launcher, finder.settings.limits
    launcher.describe_seconds = min(_EARLY_SECONDS, limits.load_seconds)
    bot = bot_of(finder, person, submission)
    launcher.describe_seconds = limits.load_seconds
    if isinstance(bot, NotLoaded) and limits.load_seconds > _EARLY_SECONDS:
        fault, log = launcher.not_described.get(bot.file, (None, ""))
        if fault and fault.kind == TIMEOUT:
            problem = (
                f"It has not loaded after {_EARLY_SECONDS:g} s. Look for a loop that never ends. "
                f"If it is only slow, it has {limits.load_seconds:g} s, and its result will "
                "appear here."
            )
            tell_early(Tried(problem, _line_at(fault.file, fault.line), log=log, is_early=True))
            bot = bot_of(finder, person, submission)
    if not isinstance(bot, NotLoaded):
        return bot
    if bot.file not in launcher.not_described:  # It was turned down for something else.
        return Tried(bot.error, _line_at(*bot.place), bot.traceback)
    fault, log = launcher.not_described[bot.file]
    return Tried(problem_in_loading(fault, limits), _line_at(*bot.place), bot.traceback, log=log)


def _of_first_fault(match: _Match, log: str) -> Tried:
    fault = next(iter(match.notes.faults.values()))
    line = _line_at(fault.file, fault.line)
    if fault.kind == ILLEGAL_MOVE:
        fault, line = _at_its_return(match, fault)
    problem = problem_in_play(fault, match.launcher.hosting.limits)
    return Tried(problem, line, fault.traceback, fault.position, log)


def _at_its_return(match: _Match, illegal: RunFault) -> tuple[RunFault, int]:
    """Play the same games again to find the line of an illegal move. It is 0 if that fails."""
    for fault in replace(match, watches_returns=True).notes.faults.values():
        if fault.kind == ILLEGAL_MOVE:
            return fault, _line_at(fault.file, fault.line)
    return illegal, 0


def _current(finder: Finder, person: Person) -> Entrant | None:
    """What the person has in the bots folder, if that can play."""
    settings = finder.settings
    own = (
        each
        for each in settings.submissions_dir.glob("*")
        if settings.course.people.owner(each.name) == person
    )
    found = (bot for path in own for bot in finder.in_file(path, settings.name_by).bots)
    return next((bot for bot in found if not missing_params(bot)), None)


def _add_game(found: Tried, match: _Match, review: OwnReview, labels: Labels) -> None:
    """That of its costliest habit, or else the first."""
    number = int(review.habits[0].game.rpartition(".")[2]) if review.habits else 1
    (deal, rotation), rules = divmod(number - 1, match.players), review.rules
    batch, records = match.batch(rotation), Records.from_bytes(match.played[rotation].records)
    trace, keys = records.only(deal).trace(rules), [bot.key for bot in batch.players]
    if len(trace.events) > MAX_THROWS:
        return
    seats = records.seats(rotation)[deal].tolist()
    seat, seated = seats[keys.index(_OWN)], [labels[key] for _, key in sorted(zip(seats, keys))]
    with suppress(InputError):
        rerun = Rerun(match.launcher, batch, records, keys.index(_OWN))
        asked = Answers("", "", seat, answers_in(rerun, deal, trace, seat)).for_the_viewer()
        told = viewer_trace(seated, rules, trace, review.solution, [labels[_OWN]])
        found.game = told | {
            "asked": {at: {"printed": e["printed"][:2000]} for at, e in asked.items()}
        }
        found.throw = (
            1 + throw_of_mistake(trace.events, seat, review.habits[0]) if review.habits else 1
        )


def version_key(settings: Settings, season: str, files: str) -> str:
    """Under which the store has the figures of the version with these files."""
    return fingerprint("version", season, files, settings.terms.in_a_version(), VERSION_GAMES)


def figures_of_version(store: Store, settings: Settings, season: str, files: str) -> Measure | None:
    """Look up a version's figures.

    Release 0.2.0 did not note their isolation. Its figures serve until they are measured again.
    """
    terms = settings.terms.in_a_version_of_any_isolation()
    earlier_key = fingerprint("version", season, files, terms, VERSION_GAMES)
    return store.graded.get(version_key(settings, season, files)) or store.graded.get(earlier_key)


def measure_version(settings: Settings, upload: StoredUpload, key: str, snapshot: Snapshot) -> None:
    """All of a season's versions meet the same dice, which are not those of the grades."""
    person = settings.course.people.by_id.get(upload.person)
    with suppress(Refused), open_finder(settings, snapshot) as finder:
        bot = person and bot_of(finder, person, submission_of(settings, upload))
        if isinstance(bot, Entrant):
            with Store(settings.store_path) as store:
                seed = one_way("versions", store.secret, upload.season).hex()
            deals = -(-VERSION_GAMES // settings.players)
            measure = _Match(finder.launcher, bot, settings.players, seed, deals).measure
            with Store(settings.store_path) as store:
                store.graded.add(key, measure)
