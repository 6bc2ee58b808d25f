"""Beginning or resuming a run, on dice that none of its bots can have known."""

import secrets
from dataclasses import replace

import msgspec

from arena.news import note
from arena.store.models import Run
from arena.store.store import Store
from arena.text import listed
from arena.tournament.spec import RunSpec


def drawn_seed() -> str:
    return secrets.token_hex(16)


def begin(store: Store, spec: RunSpec, new: Run) -> Run:
    """Take over the interrupted run of the same plan, or start `new`. An edition keeps its seed."""
    with store.transaction():
        earlier = store.earlier_like(new)
        alike = [run for run in earlier if run.plan == new.plan and run.state != "running"]
        if alike and not alike[-1].finished and not spec.fresh:
            new = replace(new, id=alike[-1].id, seed=alike[-1].seed)
            note(f"Resuming run {new.id}, which was interrupted.")
        elif spec.edition and earlier and spec.settings.seed is None:
            new = replace(new, seed=earlier[-1].seed)
        return store.begin(_with_later_seeds(new, earlier, spec) if spec.edition else new)


def _with_later_seeds(new: Run, earlier: list[Run], spec: RunSpec) -> Run:
    """With the same dice for all, one later version gives the whole edition a new seed."""
    entered, is_drawn = _seeds_by_version(earlier, new.seed), spec.settings.seed is None
    is_reported = any(run.finished and run.seed == new.seed for run in earlier)
    entrants, newcomers = [], []
    for each in new.setup.entrants:
        if is_drawn and is_reported and each.version not in entered and not each.source.built_in:
            newcomers.append(each.name)
        seed = drawn_seed() if each.name in newcomers else entered.get(each.version, "")
        entrants.append(msgspec.structs.replace(each, later_seed=seed))
    if newcomers:
        whose = "all matches" if new.setup.same_dice else "their matches"
        note(
            f"New or changed since the seed was reported, so {whose} get new dice: "
            f"{listed(newcomers)}."
        )
    if new.setup.same_dice and any(each.later_seed for each in entrants):
        return replace(new, seed=drawn_seed()) if is_drawn else new
    return new.with_setup(entrants=entrants)


def _seeds_by_version(earlier: list[Run], seed: str) -> dict[str, str]:
    """The edition's versions so far. One that was there before `seed` was reported has none."""
    return {
        version: each.later_seed if run.seed == seed else ""
        for run in sorted(earlier, key=lambda run: run.seed == seed)
        if run.is_readable
        for each in run.setup.entrants
        for version in (each.version, *each.same_versions)
    }
