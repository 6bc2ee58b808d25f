"""Beginning a run with its seed, or resuming one that was interrupted."""

import secrets
from dataclasses import replace

from arena.news import note
from arena.store.models import Run
from arena.store.store import Store
from arena.tournament.spec import RunSpec


def drawn_seed() -> str:
    return secrets.token_hex(16)


def begin(store: Store, spec: RunSpec, run: Run) -> Run:
    """Store a new run, or have it take over the interrupted run of the same plan."""
    with store.transaction():
        earlier = store.runs_of_same_edition(run)
        same_plan = [old for old in earlier if old.plan == run.plan and old.state != "running"]
        if same_plan and not same_plan[-1].finished and not spec.fresh:
            interrupted = same_plan[-1]
            run = replace(run, id=interrupted.id, seed=interrupted.seed)
            note(f"Resuming run {run.id}, which was interrupted.")
        return store.begin(spec.joins.before_storing(run, earlier, store))
