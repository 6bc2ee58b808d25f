"""What a person's ladder matches show of their bot: its faults, its log and its mistakes."""

from dataclasses import dataclass, field, replace

from arena.analysis.review import CostlyHabit
from arena.analysis.summary import Analyser, Findings, read_notes
from arena.game.rules import Rules
from arena.solver.cache import solution_for
from arena.solver.judging import is_estimated
from arena.solver.solution import Solution
from arena.store.models import Profile, RunFault, StoredMatch
from arena.store.store import Store
from arena.text import fold

_GAMES = 4000
"""The mistakes are those of the first matches, up to about so many games."""
_HABITS = 5


@dataclass
class OwnReview:
    """Its game ids begin with their runs."""

    rules: Rules
    faults: list[RunFault]
    log: str
    profile: Profile
    solution: Solution | None
    estimated: bool = False
    reviewed_games: int = 0
    kinds: dict[str, float] = field(default_factory=dict)
    habits: list[CostlyHabit] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class _LadderMatch(StoredMatch):
    run: int

    def game_id(self, deal: int, rotation: int) -> str:
        return f"{self.run}.{super().game_id(deal, rotation)}"


def review_of(store: Store, person: str, name: str, matches: list[tuple[int, int]]) -> OwnReview:
    """`person` is a folded id, and each match a run and a number. There is at least one."""
    setup = store.run(matches[0][0]).setup
    solution, found, games, given_away = solution_for(setup.rules), Findings(), 0, 0.0
    analyser = Analyser(setup.rules, solution, reviewed=name)
    for number, place in matches:
        run = store.run(number)
        own = next(then for then, id_ in run.setup.ids.items() if fold(id_) == person)
        (stored,) = store.matches(run, place)
        # After a renaming, someone else may have had this name then, and must not be mixed in.
        bots = tuple({name: own, own: name}.get(bot, bot) for bot in stored.bots)
        match = _LadderMatch(**vars(replace(stored, bots=bots)), run=run.id)
        for rotations in store.batches(match.id):
            if games >= _GAMES:
                for batch in rotations:
                    read_notes(found, match, batch)
                continue
            summary = analyser.summarise(match, rotations, 0.0)
            found.merge(summary.findings)
            games += summary.tally.games
            given_away += summary.tally.given_away[bots.index(name)]
    faults = [fault for fault in found.faults.values() if fault.bot == name]
    bot = found.bots[name]
    review = OwnReview(setup.rules, faults, bot.log, bot.profile("", setup.rules), solution)
    if solution:
        review.estimated, review.reviewed_games = is_estimated(solution, setup.players), games
        review.kinds = found.mistakes.by_kind(games, given_away / games, bool(faults))
        review.habits = found.mistakes.costliest(setup.rules, _HABITS, None)
    return review
