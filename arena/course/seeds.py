"""This module chooses an edition's seeds. No bot plays on dice that its author can have known."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from arena.news import note
from arena.store.models import Run
from arena.text import listed
from arena.tournament.seeds import drawn_seed


def with_the_editions_seeds(run: Run, earlier: Sequence[Run]) -> Run:
    """Return the run with its edition's drawn seed, and with a later seed for changed code.

    A later seed gives new dice to a bot whose author may have seen the edition's seed.

    `earlier` are the edition's earlier runs. With the same dice for all, one later version gives
    the whole edition a new seed.
    """
    is_drawn = run.setup.seed_is_drawn
    is_resumed = bool(run.id)
    if earlier and is_drawn and not is_resumed:
        run = replace(run, seed=earlier[-1].seed)
    later_seeds = _later_seeds_by_version(earlier, run.seed)
    is_reported = any(old.finished and old.seed == run.seed for old in earlier)
    entrants = []
    newcomers = []
    for entrant in run.setup.entrants:
        seed = later_seeds.get(entrant.version, "")
        is_new = entrant.version not in later_seeds and not entrant.source.built_in
        if is_drawn and is_reported and is_new:
            newcomers.append(entrant.name)
            seed = drawn_seed()
        entrants.append(msgspec.structs.replace(entrant, later_seed=seed))
    if newcomers:
        whose = "all matches" if run.setup.same_dice else "their matches"
        note(
            f"New or changed since the seed was reported, so {whose} get new dice: "
            f"{listed(newcomers)}."
        )
    if run.setup.same_dice and any(entrant.later_seed for entrant in entrants):
        return replace(run, seed=drawn_seed()) if is_drawn else run
    return run.with_setup(entrants=entrants)


def _later_seeds_by_version(earlier: Sequence[Run], seed: str) -> dict[str, str]:
    """Return the later seed of each version of a bot that has played in the edition so far.

    A later seed is drawn for code that came after the edition's `seed` was reported. A version that
    was there before `seed` was drawn has none, and gets "".
    """
    later_seeds = {}
    # The runs with this seed come last, so that their later seeds are the ones that stay.
    for run in sorted(earlier, key=lambda run: run.seed == seed):
        if not run.is_readable:
            continue
        for entrant in run.setup.entrants:
            for version in entrant.versions_of_its_files:
                later_seeds[version] = entrant.later_seed if run.seed == seed else ""
    return later_seeds
