"""The digest of a run ties a participant's file of matches to the published result.

Published pages hold these digests, so the formulas stay as they are. Version 2 also covers the
later seeds, and has code hashes that a bot's parameters can be checked against.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from arena.game.limits import Limits
from arena.game.rules import Rules, options_to_hash
from arena.store.models import Run, StoredMatch
from arena.store.store import Store

Schedule = list[tuple[tuple[str, ...], str]]
"""A schedule has the keys of each match's bots and that match's digest, in order."""


class DigestedSettings(NamedTuple):
    version: int
    arena: str
    edition: str | None
    seed: str
    later_seeds: Mapping[str, str]
    rules: Rules
    limits: Limits


def match_digest(stage: int, deals: int, hashes: Iterable[str]) -> str:
    """Return the digest of a match.

    `hashes` are the SHA-256 of its batches' records, ordered by first deal and then by rotation.
    """
    return _digest(stage, deals, list(hashes))


def run_digest(terms: DigestedSettings, code: Mapping[str, str], schedule: Schedule) -> str:
    """Return a run's digest. `code` has the hash of each entrant's code and parameters, by key."""
    limits = terms.limits
    seconds = [float(limits.move_seconds), float(limits.game_seconds), float(limits.load_seconds)]
    settings = (options_to_hash(terms.rules), seconds, limits.memory_mb)
    parts: list[object] = [terms.arena, terms.edition, terms.seed, settings, code, schedule]
    if terms.version > 1:
        parts.append(terms.later_seeds)
    return _digest(*parts)


def schedule_of(store: Store, matches: Sequence[StoredMatch]) -> Schedule:
    """Return each match's bots and its digest, in the form that `run_digest` takes."""
    schedule = []
    for match in matches:
        digest = match_digest(match.stage, match.deals, store.record_hashes(match.id))
        schedule.append((match.bots, digest))
    return schedule


def published_hashes(run: Run) -> dict[str, str]:
    """Return the published hash of each entrant's code and parameters, by key."""
    return {key: entrant.published_hash for key, entrant in run.entrants.items()}


def stored_run_digest(run: Run, schedule: Schedule) -> str:
    """Return the digest of a stored run."""
    terms = DigestedSettings(
        version=run.setup.digest_version,
        arena=run.setup.engine,
        edition=run.edition,
        seed=run.seed,
        later_seeds=run.later_seeds,
        rules=run.setup.rules,
        limits=run.setup.limits,
    )
    return run_digest(terms, published_hashes(run), schedule)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
