"""Reviewing a person's ladder matches, which lie in several runs."""

from dataclasses import dataclass

from arena.analysis.own_review import OwnReview, Reviewer
from arena.analysis.summary import read_notes
from arena.config.course.people import key_of
from arena.course.history import History
from arena.report.page_games import throw_of_mistake
from arena.store.entrants import Labels
from arena.store.games import find_game
from arena.store.models import Example, StoredMatch
from arena.store.store import Store

_GAMES = 4000
"""Mistakes are looked for only in the first matches, up to about this many games."""


@dataclass(frozen=True, kw_only=True)
class _LadderMatch(StoredMatch):
    """A stored match whose games' ids name its run too."""

    run: int

    def game_id(self, deal: int, rotation: int) -> str:
        return f"{self.run}.{super().game_id(deal, rotation)}"


def review_of(
    history: History, person: str, matches: list[tuple[int, int]]
) -> tuple[OwnReview, dict[tuple[str, str], str]]:
    """Return the review of a person's matches, and the address of each of its habits.

    `person` is a folded id. Each match is given by its run and its number, and there must be at
    least one. The addresses are keyed by game and position.
    """
    store = history.store
    key = key_of(person)
    labels = Labels()
    setup = store.run(matches[0][0]).setup
    reviewer = Reviewer(setup.rules, setup.players, key)
    for run_number, match_number in matches:
        run = store.run(run_number)
        labels |= history.ids.labels(run)
        match = _LadderMatch(**vars(store.matches(run, match_number)[0]), run=run.id)
        for rotations in store.batches(match.id):
            if reviewer.games < _GAMES:
                reviewer.add(reviewer.analyser.summarise(match, rotations, 0.0))
            else:
                for batch in rotations:
                    read_notes(reviewer.found, match, batch)
    review = reviewer.review(None, labels)
    addresses = {
        (habit.game, habit.position): _address_of(store, key, habit) for habit in review.habits
    }
    return review, addresses


def _address_of(store: Store, key: str, mistake: Example) -> str:
    """Return the id of the mistake's game, with the fragment that opens the game at that throw."""
    game = find_game(store, mistake.game)
    throw = throw_of_mistake(game.trace.events, game.seated.index(key), mistake)
    return f"{game.id}#game={game.id}/{throw + 1}"
