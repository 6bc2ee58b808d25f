"""Private games against `Optimal`: the trial of a draft, and the figures of a version.

They are short, and someone is waiting, so they are played in this process and stored nowhere.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from arena import strategies
from arena.analysis.own_review import OwnReview, Reviewer
from arena.analysis.summary import Findings, MatchSummary, read_notes
from arena.api.workbench.replay_bot import Answers, answers_in
from arena.config.people import Person
from arena.config.settings import Settings
from arena.contest.intake.files import File, Refused
from arena.contest.intake.submission import prepare
from arena.contest.intake.uploads import bot_of, submission_of
from arena.contest.results.grading import estimate_from
from arena.contest.results.measuring import measure_of
from arena.entrants.discovery import Finder, installed_bot, open_finder
from arena.entrants.folder import NotLoaded
from arena.entrants.params import missing_params
from arena.errors import InputError
from arena.game.dice import one_way
from arena.game.entrant import Entrant
from arena.game.faults import ILLEGAL_MOVE, MEMORY, PROTOCOL, TIMEOUT
from arena.game.records import Records
from arena.game.seats import rotated
from arena.hosting.asking_again import Rerun
from arena.hosting.batches import Batch
from arena.hosting.launchers import Launcher
from arena.hosting.playing import play_batch
from arena.hosting.snapshot import Snapshot
from arena.report.coaching import habit_lines
from arena.report.held import MAX_THROWS, throw_of_mistake
from arena.report.viewer import viewer_trace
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
_SENTENCES = {
    ILLEGAL_MOVE: "It made an illegal move: {}.",
    TIMEOUT: "It {}. Look for a loop that never ends, or for slow code.",
    MEMORY: "It {}.",
    PROTOCOL: "It {}.",
}


@dataclass
class _Match:
    """Whoever plays it with this seed meets the same dice."""

    launcher: Launcher
    bot: Entrant
    players: int
    seed: str
    deals: int

    def batch(self, rotation: int) -> Batch:
        bots = self.bot, *[installed_bot(strategies.Optimal)] * (self.players - 1)
        table = tuple(replace(bot, fixed_key=str(at)) for at, bot in enumerate(bots))
        return Batch(self.seed, 1, rotated(table, rotation), rotation, range(self.deals))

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
        code, person = store.drafts.code_of(trial), settings.people.by_id.get(trial.person)
    found = Tried("You are no longer on the roster.")
    if code is not None and person:
        with open_finder(settings, snapshot) as finder:
            found = _try(finder, person, code)
    with Store(settings.store_path) as store:
        store.drafts.conclude(trial, found)


def _try(finder: Finder, person: Person, code: str) -> Tried:
    settings = finder.settings
    try:
        bot = bot_of(finder, person, prepare([File.of((DRAFT,), code.encode())]))
    except Refused as error:
        return Tried(f"It cannot play: {error}.")
    if isinstance(bot, NotLoaded):
        line = _line_at(*bot.place)
        error_ = bot.error.removeprefix(f"{bot.place[0]}, line {line}: ")
        return Tried(error_, line, bot.traceback)
    match = _Match(finder.launcher, bot, settings.players, drawn_seed(), 1)
    for deals in (_FIRST_DEALS, None):  # A bot that hangs or is slow shows that early.
        if not match.notes.faults:
            pace = match.notes.bots[_OWN].seconds / match.deals
            most = min(-(-TRIAL_GAMES // settings.players), int(_THINKING_SECONDS / (pace + 1e-9)))
            match = replace(match, deals=deals or most) if (deals or most) > match.deals else match
    labels = Labels(dict.fromkeys(match.stored.bots, "Optimal") | {_OWN: "Your draft"})
    log = match.notes.bots[_OWN].log(labels)
    for fault in match.notes.faults.values():
        return _of_fault(fault, log)
    found = Tried(own=match.measure, log=log)
    review = match.reviewer.review(None, labels)
    found.warnings = [
        each.removeprefix("Warning: ") for each in habit_lines("It", review.profile, None)
    ]
    found.habits = msgspec.to_builtins(review.habits[:_HABITS])
    _add_game(found, match, review, labels)
    if current := _current(finder, person):
        other = replace(match, bot=current)
        found.current = other.measure
        size, (low, high) = gain_of([((match.summary.tally, _OWN), (other.summary.tally, _OWN))])
        shown = match.measure.win_rate - other.measure.win_rate  # These stop at 0 and 1.
        found.gain = shown, (low + shown - size, high + shown - size)
    if settings.grading and found.own:
        with suppress(InputError), Store(settings.store_path) as store:  # `grades` will say so.
            found.grade = estimate_from(finder, store, found.own)
    return found


def _line_at(file: str, line: int) -> int:
    return line if file.endswith(f"/{DRAFT}") else 0


def _of_fault(fault: RunFault, log: str) -> Tried:
    """An illegal move is known only by its method, and not by its line."""
    line = 0 if fault.kind == ILLEGAL_MOVE else _line_at(fault.file, fault.line)
    said = _SENTENCES.get(fault.original_kind, "{}").format(fault.message)
    return Tried(said, line, fault.traceback, fault.position, log)


def _current(finder: Finder, person: Person) -> Entrant | None:
    """What the person has in the bots folder, if that can play."""
    settings = finder.settings
    own = (
        each
        for each in settings.submissions_dir.glob("*")
        if settings.people.owner(each.name) == person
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


def measure_version(settings: Settings, upload: StoredUpload, key: str, snapshot: Snapshot) -> None:
    """All of a season's versions meet the same dice, which are not those of the grades."""
    person = settings.people.by_id.get(upload.person)
    with suppress(Refused), open_finder(settings, snapshot) as finder:
        bot = person and bot_of(finder, person, submission_of(settings, upload))
        if isinstance(bot, Entrant):
            with Store(settings.store_path) as store:
                seed = one_way("versions", store.secret, upload.season).hex()
            deals = -(-VERSION_GAMES // settings.players)
            measure = _Match(finder.launcher, bot, settings.players, seed, deals).measure
            with Store(settings.store_path) as store:
                store.graded.add(key, measure)
