"""Reviewing a person's ladder matches, which lie in several runs."""

from dataclasses import dataclass

from arena.analysis.own_review import OwnReview, Reviewer
from arena.analysis.summary import read_notes
from arena.config.course.people import key_of
from arena.course.history import History
from arena.report.held import throw_of_mistake
from arena.store.entrants import Labels
from arena.store.games import find_game
from arena.store.models import Example, StoredMatch
from arena.store.store import Store

_GAMES = 4000
"""The mistakes are those of the first matches, up to about so many games."""


@dataclass(frozen=True, kw_only=True)
class _LadderMatch(StoredMatch):
    run: int

    def game_id(self, deal: int, rotation: int) -> str:
        return f"{self.run}.{super().game_id(deal, rotation)}"


def review_of(
    history: History, person: str, matches: list[tuple[int, int]]
) -> tuple[OwnReview, dict[tuple[str, str], str]]:
    """`person` is a folded id, and each match a run and a number. There is at least one.

    With the review come the addresses of its habits, by game and position.
    """
    store, key, labels = history.store, key_of(person), Labels()
    setup = store.run(matches[0][0]).setup
    reviewer = Reviewer(setup.rules, setup.players, key)
    for number, place in matches:
        run = store.run(number)
        labels |= history.ids.labels(run)
        match = _LadderMatch(**vars(store.matches(run, place)[0]), run=run.id)
        for rotations in store.batches(match.id):
            if reviewer.games < _GAMES:
                reviewer.add(reviewer.analyser.summarise(match, rotations, 0.0))
            else:
                for batch in rotations:
                    read_notes(reviewer.found, match, batch)
    review = reviewer.review(None, labels)
    return review, {
        (each.game, each.position): _address_of(store, key, each) for each in review.habits
    }


def _address_of(store: Store, key: str, mistake: Example) -> str:
    """Its game's id, and the fragment that opens the game at that throw."""
    game = find_game(store, mistake.game)
    throw = throw_of_mistake(game.trace.events, game.seated.index(key), mistake)
    return f"{game.id}#game={game.id}/{throw + 1}"
