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
        earlier = store.earlier_like(run)
        alike = [each for each in earlier if each.plan == run.plan and each.state != "running"]
        if alike and not alike[-1].finished and not spec.fresh:
            run = replace(run, id=alike[-1].id, seed=alike[-1].seed)
            note(f"Resuming run {run.id}, which was interrupted.")
        return store.begin(spec.joins.before_storing(run, earlier, store))
