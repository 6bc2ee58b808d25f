"""Reviewing a person's ladder matches, which lie in several runs."""

from dataclasses import dataclass, replace

from arena.analysis.own_review import OwnReview, Reviewer
from arena.analysis.summary import read_notes
from arena.report.held import throw_of_mistake
from arena.store.games import find_game
from arena.store.models import Example, Run, StoredMatch
from arena.store.store import Store
from arena.text import fold

_GAMES = 4000
"""The mistakes are those of the first matches, up to about so many games."""


@dataclass(frozen=True, kw_only=True)
class _LadderMatch(StoredMatch):
    run: int

    def game_id(self, deal: int, rotation: int) -> str:
        return f"{self.run}.{super().game_id(deal, rotation)}"


def review_of(
    store: Store, person: str, name: str, matches: list[tuple[int, int]]
) -> tuple[OwnReview, dict[tuple[str, str], str]]:
    """`person` is a folded id, and each match a run and a number. There is at least one.

    With the review come the addresses of its habits, by game and position.
    """
    setup = store.run(matches[0][0]).setup
    reviewer = Reviewer(setup.rules, setup.players, name)
    for number, place in matches:
        run = store.run(number)
        own = _name_in(run, person)
        (stored,) = store.matches(run, place)
        # After a renaming, someone else may have had this name then, and must not be mixed in.
        bots = tuple({name: own, own: name}.get(bot, bot) for bot in stored.bots)
        match = _LadderMatch(**vars(replace(stored, bots=bots)), run=run.id)
        for rotations in store.batches(match.id):
            if reviewer.games < _GAMES:
                reviewer.add(reviewer.analyser.summarise(match, rotations, 0.0))
            else:
                for batch in rotations:
                    read_notes(reviewer.found, match, batch)
    review = reviewer.review(run=None)
    return review, {
        (habit.game, habit.position): _address_of(store, person, habit) for habit in review.habits
    }


def _address_of(store: Store, person: str, mistake: Example) -> str:
    """Its game's id, and the fragment that opens the game at that throw."""
    game = find_game(store, mistake.game)
    seat = game.seated.index(_name_in(game.run, person))
    return f"{game.id}#game={game.id}/{throw_of_mistake(game.trace.events, seat, mistake) + 1}"


def _name_in(run: Run, person: str) -> str:
    return next(name for name, id_ in run.setup.ids.items() if fold(id_) == person)
