"""Storing a game that people played, as a run of one match with one deal."""

from arena.config.spec import RunSpec
from arena.game.records import Records
from arena.store.models import BatchNotes, Outcome, StoredBatch, StoredMatch, pack
from arena.store.store import Store
from arena.tournament.reuse import new_run


def store_game(spec: RunSpec, seed: str, seated: tuple[str, ...], records: Records) -> str:
    """Returns the game's id. The spec's entrants are the bots among those seated."""
    with Store(spec.store_path, create=True) as store:
        run, _ = store.begin(new_run(spec, seed), resume=False, seed_is_drawn=False)
        ((match, _),) = store.schedule(run, [("", StoredMatch(0, 1, seated, 1, 1))], reuse=False)
        store.add_batch(match, StoredBatch(0, 0, True, pack(BatchNotes()), records.to_bytes()), 1)
        store.finish(run, matches=1, games=1, outcome=Outcome())
    return f"{run.id}.1.1"
