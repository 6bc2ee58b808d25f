"""Which submissions are like each other, or like a bot that comes with Arena, and in what way."""

import inspect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from arena import strategies
from arena.config.settings import Settings
from arena.contest.results.shapes import Shape
from arena.entrants.copying import own_files
from arena.entrants.discovery import Finder, installed_bot, open_finder
from arena.entrants.folder import MANIFEST
from arena.game import moves
from arena.game.entrant import Entrant
from arena.game.limits import Isolation
from arena.game.packed import Array
from arena.game.records import Records
from arena.game.views import views_in
from arena.hosting.asking_again import Rerun
from arena.hosting.batches import Batch
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Launcher
from arena.hosting.playing import play_batch
from arena.solver.cache import solution_for

_SHIPPED = Path(__file__).with_name("shipped")
_TITLES = {
    "tutorial_1": "the tutorial's first Climber",
    "tutorial_2": "the tutorial's last Climber",
    **{
        name: f"the example {name}.py"
        for name in ("actuary", "dice_counter", "expectimax", "moody", "steady")
    },
}
_NOT_ASKED = ("expectimax",)
"""It is slow, and plays as `MaxScore` does."""
_GAMES, _LEAST_POSITIONS = 50, 200
_SAME_MOVES, _SAME_STRUCTURE = 0.99, 0.8
_PIECES = 150
"""Less code than this is small."""
_OWN_RUNS = 30
"""With fewer runs than this that no shipped bot has, code says too little about its author."""


@dataclass(frozen=True)
class Likeness:
    bots: tuple[Entrant, ...]
    shipped: str
    """What the one bot is like, unless there are several."""
    is_same_code: bool = False
    structure: float = 0.0
    moves: float = 0.0
    """The shares that agree, where those are evidence."""

    @property
    def strength(self) -> tuple[object, ...]:
        return (
            self.is_same_code,
            bool(self.structure and self.moves),
            max(self.structure, self.moves),
        )

    def evidence(self, positions: int) -> str:
        said = ["the same code, but for names, comments and layout"] * self.is_same_code
        said += [f"{int(100 * self.structure)}% the same structure"] * bool(
            self.structure and not said
        )
        share = "all" if self.moves == 1 else f"{int(1000 * self.moves) / 10}% of"
        return "; ".join(
            said + [f"the same move in {share} {positions:,} positions"] * bool(self.moves)
        )


@dataclass(frozen=True)
class _Traits:
    shape: Shape
    answers: Array
    """A forfeit where it gave none."""
    is_threshold: bool = False

    @property
    def is_small(self) -> bool:
        return len(self.shape.pieces) < _PIECES


class _Questions:
    """The positions of some games between built-in bots."""

    def __init__(self, launcher: Launcher, players: int) -> None:
        chaser, self._rules = installed_bot(strategies.Chaser), launcher.hosting.rules
        self._batch = Batch("likeness", 1, (chaser,) * players, 0, range(_GAMES), same_dice=True)
        self._records = Records.from_bytes(play_batch(launcher, self._batch).records)
        calls = Rerun(launcher, self._batch, self._records, 0).calls()
        views = [view for call in calls for view in views_in(call.positions, self._rules)]
        self.count, target = len(views), self._rules.target
        self._totals = np.array([view.total(view.keeps[0]) for view in views])
        self._is_calm = np.array(
            [
                view.can_bank(view.keeps[0])
                and view.keeps[0].dice_left < self._rules.dice
                and max(view.score + view.total(view.keeps[0]), *view.opponent_scores) < target
                for view in views
            ]
        )

    def traits(self, launcher: Launcher, bot: Entrant, shape: Shape) -> _Traits:
        answers, at = np.full(self.count, moves.FORFEIT, np.uint8), 0
        batch = replace(self._batch, players=(bot, *self._batch.players[1:]))
        with (
            suppress(BotProcessFailed),
            closing(Rerun(launcher, batch, self._records, 0).calls()) as calls,
        ):
            for call in calls:
                answers[at : at + len(call.now)], at = call.now, at + len(call.now)
        return _Traits(shape, answers, self._is_threshold(answers))

    def _is_threshold(self, answers: Array) -> bool:
        """Whether it takes the most points and banks from some total on, but in special cases."""
        calm, totals = answers[self._is_calm], self._totals[self._is_calm]
        return bool(
            (calm < 2).all()
            and totals[calm == 0].max(initial=0) < totals[calm == 1].min(initial=10**9)
        )


def likenesses(finder: Finder, bots: Sequence[Entrant]) -> tuple[list[Likeness], int]:
    """The strongest evidence first; and on how many positions the moves were compared."""
    launcher, settings = finder.launcher, finder.settings
    bots = list(
        {bot.source.location: bot for bot in reversed(bots) if bot.source.in_folder}.values()
    )[::-1]
    questions = _Questions(launcher, settings.players)
    shipped = dict(_shipped(settings, questions))
    with ThreadPoolExecutor(settings.worker_count) as pool:
        each_of = map if launcher.in_this_process else pool.map
        traits = list(
            each_of(lambda bot: questions.traits(launcher, bot, _shape(launcher, bot)), bots)
        )
    found = [e for bot, own in zip(bots, traits) for e in _with_shipped(bot, own, shipped)]
    public = frozenset[int]().union(*(each.shape.runs for each in shipped.values()))
    follows = {each.bots[0].key for each in found if each.moves}
    found += _among_themselves(bots, traits, public, follows)
    return sorted(found, key=lambda each: each.strength, reverse=True), questions.count


def _shape(launcher: Launcher, bot: Entrant) -> Shape:
    is_python, files = bot.source.kind == "file", own_files(launcher.hosting.snapshot, bot.source)
    wanted = (
        n
        for n in files
        if (n.lower().endswith(".py") if is_python else not n.endswith(f"/{MANIFEST}"))
    )
    return Shape.of((files[name].read_bytes() for name in wanted), is_python)


def _shipped(settings: Settings, questions: _Questions) -> Iterator[tuple[str, _Traits]]:
    """They are Arena's own code, and so run in this process."""
    solution_for(settings.rules)
    own = Settings(rules=settings.rules, isolation=Isolation.NONE, isolation_is_chosen=True)
    with TemporaryDirectory() as scratch, open_finder(own) as finder:
        for name in strategies.__all__:
            bot = getattr(strategies, name)
            shape = Shape.of([inspect.getsource(bot).encode()])
            yield name, questions.traits(finder.launcher, installed_bot(bot), shape)
        for stem, title in _TITLES.items():
            code = (_SHIPPED / f"{stem}.py.txt").read_bytes()
            traits = _Traits(Shape.of([code]), np.full(questions.count, moves.FORFEIT, np.uint8))
            if stem not in _NOT_ASKED:
                (path := Path(scratch, f"{stem}.py")).write_bytes(code)
                traits = questions.traits(
                    finder.launcher, finder.in_file(path).bots[0], traits.shape
                )
            yield title, traits


def _with_shipped(bot: Entrant, own: _Traits, shipped: dict[str, _Traits]) -> Iterator[Likeness]:
    """Many people would write a threshold bot, so being like one says nothing."""
    for title, other in shipped.items():
        if not (own.is_threshold or other.is_threshold):
            is_same = own.shape.pieces == other.shape.pieces
            share = len(own.shape.runs & other.shape.runs) / max(len(other.shape.runs), 1)
            structure = (
                share
                if share >= _SAME_STRUCTURE and len(other.shape.runs) >= 2 * _OWN_RUNS
                else 0.0
            )
            same_moves = float(_agreement(own.answers, other.answers))
            if is_same or structure or same_moves:
                yield Likeness((bot,), title, is_same, structure, same_moves)


def _among_themselves(
    bots: Sequence[Entrant], traits: Sequence[_Traits], public: frozenset[int], follows: set[str]
) -> Iterator[Likeness]:
    """What two have from a shipped bot is no likeness between them."""
    groups = defaultdict[object, list[int]](list)
    for at, own in enumerate(traits):
        if not (own.is_threshold and own.is_small):
            groups[own.shape.pieces].append(at)
    firsts, answers = [group[0] for group in groups.values()], np.array([e.answers for e in traits])
    runs = {at: traits[at].shape.runs - public for at in firsts}
    for first, *others in groups.values():
        if others and len(runs[first]) >= _OWN_RUNS:
            same = float(_agreement(answers[first], answers[others]).min())
            yield Likeness(tuple(bots[at] for at in (first, *others)), "", True, 1.0, same)
    holders = defaultdict[int, list[int]](list)
    for at in firsts:
        for run in runs[at]:
            holders[run].append(at)
    telling = [
        at
        for at in firsts
        if not (traits[at].is_threshold or traits[at].is_small or bots[at].key in follows)
    ]
    for one in firsts:
        shared = Counter(other for run in runs[one] for other in holders[run] if other > one)
        later = [at for at in telling if at > one] if one in telling else []
        same_moves = dict(zip(later, _agreement(answers[one], answers[later]).tolist()))
        for other in sorted(shared.keys() | same_moves.keys()):
            share = shared[other] / max(min(len(runs[one]), len(runs[other])), 1)
            structure = (
                share if share >= _SAME_STRUCTURE and shared[other] >= 2 * _OWN_RUNS else 0.0
            )
            if structure or same_moves.get(other):
                both = (at for each in (one, other) for at in groups[traits[each].shape.pieces])
                same = float(_agreement(answers[one], answers[other]))
                yield Likeness(tuple(bots[at] for at in both), "", False, structure, same)


def _agreement(one: Array, others: Array) -> Array:
    """The share of positions with the same move, or 0 if that is too low to be evidence."""
    share = ((others == one) & (one != moves.FORFEIT)).mean(axis=-1)
    return np.where((share >= _SAME_MOVES) & (len(one) >= _LEAST_POSITIONS), share, 0.0)
