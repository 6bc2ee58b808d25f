"""This module finds the submissions that are like each other, or like a bot that Arena ships."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from arena import strategies
from arena.api.finding import open_finder
from arena.config.settings import Settings
from arena.contest.results.playstyles import Playstyle, Questions, agreement
from arena.contest.results.shapes import Shape, defines_something
from arena.entrants.copying import own_files
from arena.entrants.discovery import Finder, installed_bot
from arena.entrants.folder import MANIFEST
from arena.game.entrant import Entrant
from arena.game.limits import Isolation
from arena.hosting.launchers import Launcher
from arena.solver.cache import solution_for

_SHIPPED = Path(__file__).with_name("shipped")
_TITLES = {
    "tutorial_1": "the tutorial's first Climber",
    "tutorial_2": "the tutorial's last Climber",
    **{
        name: f"the example {name}.py"
        for name in ("actuary", "dice_counter", "expectimax", "moody", "steady", "wary")
    },
}
_NOT_ASKED = ("expectimax", "wary")
"""These are slow, and make the moves that any search for the same aim would make."""
_SOLVED = ("MaxScore", "Optimal")
"""Their moves are the right answers to a question, so everyone who works it out makes them."""
_SAME_STRUCTURE = 0.8
_PIECES = 150
"""Less code than this is small."""
_OWN_RUNS = 30
"""With fewer runs than this that no shipped bot has, code says too little about its author."""


@dataclass(frozen=True)
class Likeness:
    bots: tuple[Entrant, ...]
    shipped: str
    """This names the shipped bot that the one bot is like. It is empty if there are several."""
    is_same_code: bool = False
    structure: float = 0.0
    moves: float = 0.0
    """`structure` and `moves` are the shares that agree, or 0 where that is no evidence."""

    @property
    def strength(self) -> tuple[object, ...]:
        """Return a key that is greater for stronger evidence.

        The same code counts most, then having both kinds of evidence, and then the higher share.
        """
        return (
            self.is_same_code,
            bool(self.structure and self.moves),
            max(self.structure, self.moves),
        )


@dataclass(frozen=True)
class _Traits:
    shape: Shape
    play: Playstyle

    @property
    def is_small(self) -> bool:
        return len(self.shape.pieces) < _PIECES


@dataclass(frozen=True)
class _Submission(_Traits):
    bot: Entrant
    own_runs: frozenset[int]
    """These are the runs of its shape that no shipped bot has."""
    plays_as_shipped: bool
    """Whether it makes the moves of a shipped bot, or a solved one's in the usual positions."""
    worked_it_out: bool
    """Whether it makes a solved bot's moves without Arena's bots and solver."""


def likenesses(finder: Finder, bots: Sequence[Entrant]) -> tuple[list[Likeness], int]:
    """Find the bots that are like each other or like a shipped bot, in code or in moves.

    Return the likenesses, the strongest first, and the number of positions that were asked.
    """
    launcher = finder.launcher
    settings = finder.settings
    by_location: dict[str, Entrant] = {}
    for bot in bots:
        if bot.source.in_folder:
            by_location.setdefault(bot.source.location, bot)
    questions = Questions(launcher, settings.players)
    shipped = dict(_shipped(settings, questions))
    solved = [shipped[name].play for name in _SOLVED]
    public = frozenset[int]().union(*(each.shape.runs for each in shipped.values()))

    def examine(bot: Entrant) -> _Submission:
        """Gather what is compared about a bot: the shape of its code, and how it plays."""
        shape = _shape(launcher, bot)
        play = questions.ask(launcher, bot)
        is_solved = any(
            agreement(play.answers, other.answers)
            or agreement(play.usual_answers, other.usual_answers)
            for other in solved
        )
        as_shipped = is_solved or any(
            agreement(play.answers, each.play.answers) for each in shipped.values()
        )
        worked_it_out = is_solved and not _needs_open_book(launcher, questions, bot, play)
        return _Submission(shape, play, bot, shape.runs - public, as_shipped, worked_it_out)

    with ThreadPoolExecutor(settings.worker_count) as pool:
        map_bots = map if launcher.in_this_process else pool.map
        submissions = list(map_bots(examine, by_location.values()))
    likes = [like for each in submissions for like in _with_shipped(each, shipped)]
    likes += _among_themselves(submissions)
    return sorted(likes, key=lambda each: each.strength, reverse=True), questions.count


def _shape(launcher: Launcher, bot: Entrant) -> Shape:
    """Return the shape of a bot's code, which is what is left without names and layout.

    In a Python bot, any file with a function or a class counts as code, whatever its name.
    """
    files = own_files(launcher.hosting.snapshot, bot.source)
    if bot.source.kind != "file":
        wanted = [path for name, path in files.items() if not name.endswith(f"/{MANIFEST}")]
        return Shape.of((path.read_bytes() for path in wanted), is_python=False)
    return Shape.of(
        path.read_bytes()
        for name, path in files.items()
        if name.lower().endswith(".py") or defines_something(path)
    )


def _needs_open_book(
    launcher: Launcher, questions: Questions, bot: Entrant, play: Playstyle
) -> bool:
    """Whether a bot stops making the moves of `play` once Arena's bots and solver are withheld."""
    if bot.source.closed_book:
        return False
    closed = replace(bot, source=replace(bot.source, closed_book=True))
    return not agreement(play.answers, questions.ask(launcher, closed).answers)


def _shipped(settings: Settings, questions: Questions) -> Iterator[tuple[str, _Traits]]:
    """Yield each shipped bot's title and traits. As Arena's own code, they run in this process."""
    solution_for(settings.rules)
    own = Settings(rules=settings.rules, isolation=Isolation.NONE, isolation_is_chosen=True)
    with TemporaryDirectory() as scratch, open_finder(own) as finder:
        for name in strategies.__all__:
            bot = getattr(strategies, name)
            shape = Shape.of([inspect.getsource(bot).encode()])
            yield name, _Traits(shape, questions.ask(finder.launcher, installed_bot(bot)))
        for stem, title in _TITLES.items():
            code = (_SHIPPED / f"{stem}.py.txt").read_bytes()
            play = questions.unanswered()
            if stem not in _NOT_ASKED:
                path = Path(scratch, f"{stem}.py")
                path.write_bytes(code)
                play = questions.ask(finder.launcher, finder.in_file(path).bots[0])
            yield title, _Traits(Shape.of([code]), play)


def _with_shipped(own: _Submission, shipped: dict[str, _Traits]) -> Iterator[Likeness]:
    """Yield a submission's likenesses with the shipped bots.

    Many people would write a threshold bot, so being like one says nothing.
    """
    for title, other in shipped.items():
        if own.play.is_threshold or other.play.is_threshold:
            continue
        is_same = own.shape.pieces == other.shape.pieces
        structure = len(own.shape.runs & other.shape.runs) / max(len(other.shape.runs), 1)
        if structure < _SAME_STRUCTURE or len(other.shape.runs) < 2 * _OWN_RUNS:
            structure = 0.0
        moves = agreement(own.play.answers, other.play.answers)
        if is_same or structure or (moves and not own.worked_it_out):
            yield Likeness((own.bot,), title, is_same, structure, moves)


def _among_themselves(submissions: Sequence[_Submission]) -> Iterator[Likeness]:
    """Yield the likenesses between submissions. What two have from a shipped bot is no likeness."""
    compared = [each for each in submissions if not (each.play.is_threshold and each.is_small)]
    by_code = defaultdict[object, list[_Submission]](list)
    for each in compared:
        if len(each.own_runs) >= _OWN_RUNS:
            by_code[each.shape.pieces].append(each)
    for first, *others in by_code.values():
        if others:
            moves = min(agreement(first.play.answers, each.play.answers) for each in others)
            yield Likeness(tuple(each.bot for each in (first, *others)), "", True, 1.0, moves)
    for one, other in combinations(compared, 2):
        if len(one.own_runs) >= _OWN_RUNS and one.shape.pieces == other.shape.pieces:
            continue
        structure = _shared_structure(one, other)
        moves = agreement(one.play.answers, other.play.answers)
        if structure or (moves and _moves_are_evidence(one, other)):
            yield Likeness((one.bot, other.bot), "", False, structure, moves)


def _shared_structure(one: _Submission, other: _Submission) -> float:
    """Return how much of the shorter submission's structure the other has too, as a share.

    Structure is counted in runs, which are short stretches of code, without those that a shipped
    bot has. The result is 0 if too little is shared to be evidence.
    """
    shared = len(one.own_runs & other.own_runs)
    if shared < 2 * _OWN_RUNS:
        return 0.0
    share = shared / min(len(one.own_runs), len(other.own_runs))
    return share if share >= _SAME_STRUCTURE else 0.0


def _moves_are_evidence(one: _Submission, other: _Submission) -> bool:
    """Whether two who play alike are unlikely to have come to that play each on their own.

    It is enough that one has much code, since the other may get its play from anywhere.
    """
    if any(each.play.is_threshold or each.plays_as_shipped for each in (one, other)):
        return False
    if all(each.is_small and len(each.own_runs) < 2 * _OWN_RUNS for each in (one, other)):
        return False
    return not any(each.is_small and each.play.is_simple for each in (one, other))
