"""A run's games as flat rows."""

from collections.abc import Iterator
from typing import Any

from arena.game.records import Records
from arena.game.rules import Rules
from arena.game.story import seats_in
from arena.store.games import game_id
from arena.store.models import Run, StoredMatch
from arena.store.store import Store
from arena.tournament.schedule import rotated


def game_rows(store: Store, run: Run) -> Iterator[list[dict[str, Any]]]:
    """A few thousand at a time, in the order of their ids. Seats count from 1, the first player."""
    rules = Rules(**run.setup["rules"])
    for match in store.matches(run):
        for rotations in store.batches(match.id):
            rows = [
                _row(run, match, batch.rotation, game)
                for batch in rotations
                for part in Records.from_bytes(batch.records).parts()
                for game in part.trace(rules).games
            ]
            yield sorted(rows, key=lambda row: row["deal"])


def _row(run: Run, match: StoredMatch, rotation: int, game: Any) -> dict[str, Any]:
    seated, winners = rotated(match.bots, rotation), seats_in(game["winners"])
    row = {
        "game": f"{run.id}.{game_id(match, int(game['deal']), rotation)}",
        "match": match.number,
        "stage": match.stage,
        "deal": int(game["deal"]) + 1,
        "rounds": int(game["round"]),
        "winner": seated[winners[0]] if len(winners) == 1 else None,
    }
    for seat, bot in enumerate(seated):
        result = "lost" if seat not in winners else "won" if len(winners) == 1 else "drawn"
        row[f"bot_{seat + 1}"], row[f"score_{seat + 1}"] = bot, int(game["scores"][seat])
        row[f"result_{seat + 1}"] = "forfeited" if game["forfeited"] >> seat & 1 else result
    return row
