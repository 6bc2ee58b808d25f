"""This module plays private games against `Optimal`, to try a draft or to measure a version.

They are short, and someone is waiting, so they are played in this process and stored nowhere.
"""

import math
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
from arena.contest.intake.diagnosing import at_its_return, bot_of, load_with_early_word
from arena.contest.intake.files import File, Refused
from arena.contest.intake.submission import Submission, prepare
from arena.contest.intake.uploads import submission_of
from arena.contest.results.grading import estimate_from
from arena.contest.results.measuring import measure_of
from arena.entrants.discovery import Finder, installed_bot
from arena.entrants.folder import NotLoaded
from arena.entrants.params import missing_params
from arena.errors import InputError
from arena.game.dice import one_way
from arena.game.entrant import Entrant
from arena.game.faults import ILLEGAL_MOVE, Fault
from arena.game.records import Records
from arena.game.seats import rotated
from arena.hosting.asking_again import Rerun
from arena.hosting.batches import Batch
from arena.hosting.launchers import Launcher
from arena.hosting.playing import play_batch
from arena.hosting.snapshot import Snapshot
from arena.report.coaching import habit_warnings
from arena.report.for_authors import (
    as_sentence,
    problem_in_loading,
    problem_in_play,
    why_not_loaded,
)
from arena.report.page_games import MAX_THROWS, throw_of_mistake
from arena.report.viewer import viewer_trace
from arena.solver.judging import KINDS, VOID_STOP
from arena.stats.gains import gain_of
from arena.stats.standings import standings_of
from arena.store.drafts import Trial, Tried
from arena.store.entrants import Labels
from arena.store.graded import Measure
from arena.store.models import StoredBatch, StoredMatch
from arena.store.store import Store
from arena.store.uploads import StoredUpload
from arena.text import fingerprint
from arena.tournament.seeds import drawn_seed

DRAFT = "my_bot.py"
TRIAL_GAMES = 1000
VERSION_GAMES = 4000
_FIRST_DEALS = 10
_THINKING_SECONDS = 1.0
"""A draft that would think for longer than this in all plays fewer games."""
_HABITS = 3
_OWN = "0"
"""This is the key of the bot that is tried. Its opponents have the next numbers."""


@dataclass
class _Match:
    """This is a match of one bot against `Optimal`, played when its results are first asked for.

    Whoever plays it with this seed meets the same dice.
    """

    launcher: Launcher
    bot: Entrant
    players: int
    seed: str
    deals: int

    def batch(self, rotation: int) -> Batch:
        bots = self.bot, *[installed_bot(strategies.Optimal)] * (self.players - 1)
        table = tuple(replace(bot, fixed_key=str(at)) for at, bot in enumerate(bots))
        return Batch(self.seed, 1, rotated(table, rotation), rotation, range(self.deals))

    def deal_and_rotation(self, game: str) -> tuple[int, int]:
        """Return where in the match the game with this id was played."""
        number = int(game.rpartition(".")[2])
        return divmod(number - 1, self.players)

    @cached_property
    def stored(self) -> StoredMatch:
        return StoredMatch(0, 1, tuple(map(str, range(self.players))), 1, self.deals)

    @cached_property
    def played(self) -> list[StoredBatch]:
        return [play_batch(self.launcher, self.batch(each)) for each in range(self.players)]

    @cached_property
    def notes(self) -> Findings:
        findings = Findings()
        for batch in self.played:
            read_notes(findings, self.stored, batch)
        return findings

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
        """This is how often the tried bot won against `Optimal`, with the games it forfeited."""
        rows = standings_of(list(self.stored.bots), [self.summary.tally])
        own = next(row for row in rows if row.bot == _OWN)
        return measure_of(own, self.notes.faults.values())


def try_draft(settings: Settings, trial: Trial, snapshot: Snapshot) -> None:
    """Play a draft that waits for its trial, and store what came of it."""
    with Store(settings.store_path) as store:
        code = store.drafts.code_of(trial)
    person = settings.course.people.by_id.get(trial.person)
    tried = Tried("You are no longer on the roster.")
    if code is not None and person:
        with open_finder(settings, snapshot) as finder:
            tried = _try(finder, person, code, partial(_conclude, settings, trial))
    _conclude(settings, trial, tried)


def _conclude(settings: Settings, trial: Trial, tried: Tried) -> None:
    with Store(settings.store_path) as store:
        store.drafts.conclude(trial, tried)


def _try(finder: Finder, person: Person, code: str, tell_early: Callable[[Tried], None]) -> Tried:
    settings = finder.settings
    try:
        bot = _load(finder, person, prepare([File.of((DRAFT,), code.encode())]), tell_early)
    except Refused as error:
        return Tried(as_sentence(f"It cannot play: {error}"))
    if isinstance(bot, Tried):
        return bot
    match = _trial_match(finder, bot)
    labels = Labels(dict.fromkeys(match.stored.bots, "Optimal") | {_OWN: "Your draft"})
    log = match.notes.bots[_OWN].log(labels)
    if match.notes.faults:
        return _report_first_fault(match, log)
    tried = Tried(own=match.measure, log=log)
    review = match.reviewer.review(None, labels)
    tried.warnings = [warning for warning, _example in habit_warnings("It", review.profile)]
    if "void" in review.profile.examples:  # A warning has told of that habit.
        review.habits = [each for each in review.habits if each.kind != KINDS[VOID_STOP]]
    tried.habits = msgspec.to_builtins(review.habits[:_HABITS])
    _add_game(tried, match, review, labels)
    if current := _current_bot(finder, person):
        _add_comparison(tried, match, current)
    if settings.course.grading and tried.own:
        with suppress(InputError), Store(settings.store_path) as store:  # `grades` will say so.
            tried.grade = estimate_from(finder, store, tried.own)
    return tried


def _trial_match(finder: Finder, bot: Entrant) -> _Match:
    """Return a match with as many deals as the draft has time for.

    It grows in steps, so that a bot that hangs or is slow shows that early.
    """
    players = finder.settings.players
    match = _Match(finder.launcher, bot, players, drawn_seed(), deals=1)
    if match.notes.faults:
        return match
    match = replace(match, deals=_FIRST_DEALS)
    if match.notes.faults:
        return match
    seconds_a_deal = match.notes.bots[_OWN].seconds / match.deals
    affordable = int(_THINKING_SECONDS / (seconds_a_deal + 1e-9))
    deals = min(math.ceil(TRIAL_GAMES / players), affordable)
    return replace(match, deals=deals) if deals > match.deals else match


def _add_comparison(tried: Tried, match: _Match, current: Entrant) -> None:
    """Play the person's current bot on the same dice, and add what the draft gains on it."""
    other = replace(match, bot=current)
    tried.current = other.measure
    gain, (low, high) = gain_of([((match.summary.tally, _OWN), (other.summary.tally, _OWN))])
    # The win rates that are shown stop at 0 and 1, so the interval is moved to their difference.
    shown = match.measure.win_rate - other.measure.win_rate
    tried.gain = shown, (low + shown - gain, high + shown - gain)


def _line_in_draft(file: str, line: int) -> int:
    """Return the line's number if the file is the draft, and otherwise 0."""
    return line if file.endswith(f"/{DRAFT}") else 0


def _load(
    finder: Finder, person: Person, submission: Submission, tell_early: Callable[[Tried], None]
) -> Entrant | Tried:
    """Return the draft's bot, or else why it has none."""

    def tell(fault: Fault, log: str) -> None:
        line = _line_in_draft(fault.file, fault.line)
        tell_early(Tried(fault.message, line, log=log, is_early=True))

    limits = finder.settings.limits
    bot = load_with_early_word(finder, person, submission, tell)
    if not isinstance(bot, NotLoaded):
        return bot
    if bot.fault is None:  # It was turned down without being run.
        return Tried(why_not_loaded(bot, limits))
    line = _line_in_draft(bot.fault.file, bot.fault.line)
    return Tried(problem_in_loading(bot.fault, limits), line, bot.traceback, log=bot.log)


def _report_first_fault(match: _Match, log: str) -> Tried:
    fault = next(iter(match.notes.faults.values()))
    if fault.kind == ILLEGAL_MOVE:
        _, rotation = match.deal_and_rotation(fault.game)
        fault = at_its_return(match.launcher, match.batch(rotation), fault)
    line = _line_in_draft(fault.file, fault.line)
    problem = problem_in_play(fault, match.launcher.hosting.limits)
    return Tried(problem, line, fault.traceback, fault.position, log)


def _current_bot(finder: Finder, person: Person) -> Entrant | None:
    """Return the bot that the person has in the bots folder, if it can play."""
    settings = finder.settings
    for path in settings.submissions_dir.glob("*"):
        if settings.course.people.owner(path.name) == person:
            for bot in finder.in_file(path, settings.name_by).bots:
                if not missing_params(bot):
                    return bot
    return None


def _add_game(tried: Tried, match: _Match, review: OwnReview, labels: Labels) -> None:
    """Add a game to look at: the one that shows the draft's costliest habit, or else the first."""
    habit = review.habits[0] if review.habits else None
    deal, rotation = match.deal_and_rotation(habit.game) if habit else (0, 0)
    batch = match.batch(rotation)
    records = Records.from_bytes(match.played[rotation].records)
    trace = records.only(deal).trace(review.rules)
    if len(trace.events) > MAX_THROWS:
        return
    keys = [bot.key for bot in batch.players]
    player = keys.index(_OWN)
    seats = records.seats(rotation)[deal].tolist()
    seat = seats[player]
    seated = [labels[key] for _, key in sorted(zip(seats, keys))]
    with suppress(InputError):
        rerun = Rerun(match.launcher, batch, records, player)
        asked = Answers("", "", seat, answers_in(rerun, deal, trace, seat)).for_the_viewer()
        printed = {at: {"printed": answer["printed"][:2000]} for at, answer in asked.items()}
        game = viewer_trace(seated, review.rules, trace, review.solution, [labels[_OWN]])
        tried.game = game | {"asked": printed}
        tried.throw = 1 + throw_of_mistake(trace.events, seat, habit) if habit else 1


def version_key(settings: Settings, season: str, files: str) -> str:
    """Return the key under which the store has the figures of the version with these files."""
    return fingerprint("version", season, files, settings.terms.in_a_version(), VERSION_GAMES)


def figures_of_version(store: Store, settings: Settings, season: str, files: str) -> Measure | None:
    """Look up a version's figures.

    Release 0.2.0 did not note their isolation. Its figures serve until they are measured again.
    """
    terms = settings.terms.in_a_version_of_any_isolation()
    earlier_key = fingerprint("version", season, files, terms, VERSION_GAMES)
    return store.graded.get(version_key(settings, season, files)) or store.graded.get(earlier_key)


def measure_version(settings: Settings, upload: StoredUpload, key: str, snapshot: Snapshot) -> None:
    """Play an uploaded version, and store its figures under `key`.

    All of a season's versions meet the same dice, which are not those of the grades.
    """
    person = settings.course.people.by_id.get(upload.person)
    with suppress(Refused), open_finder(settings, snapshot) as finder:
        bot = bot_of(finder, person, submission_of(settings, upload)) if person else None
        if isinstance(bot, Entrant):
            with Store(settings.store_path) as store:
                seed = one_way("versions", store.secret, upload.season).hex()
            deals = math.ceil(VERSION_GAMES / settings.players)
            measure = _Match(finder.launcher, bot, settings.players, seed, deals).measure
            with Store(settings.store_path) as store:
                store.graded.add(key, measure)
