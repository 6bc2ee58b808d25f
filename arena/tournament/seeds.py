"""Beginning a run with its seed, or resuming one that was interrupted."""

import secrets
from dataclasses import replace

from arena.news import note
from arena.store.models import Run
from arena.store.store import Store
from arena.tournament.spec import RunSpec


def drawn_seed() -> str:
    """Return a new seed that nobody can guess, for a run that was given none."""
    return secrets.token_hex(16)


def begin(store: Store, spec: RunSpec, run: Run) -> Run:
    """Store a run as begun, and return it with its id.

    If the last run with the same settings, its `plan`, was interrupted, the new run takes over that
    one's id and seed, and so resumes it. A `fresh` run never does.
    """
    with store.transaction():
        earlier = store.runs_of_same_edition(run)
        same_plan = [old for old in earlier if old.plan == run.plan and old.state != "running"]
        if same_plan and not same_plan[-1].finished and not spec.fresh:
            interrupted = same_plan[-1]
            run = replace(run, id=interrupted.id, seed=interrupted.seed)
            note(f"Resuming run {run.id}, which was interrupted.")
        return store.begin(spec.joins.before_storing(run, earlier, store))
