"""The digest of a run, which ties a participant's file of matches to the published result.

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
"""For each match in order: the keys of its bots, and its digest."""


class DigestedSettings(NamedTuple):
    version: int
    arena: str
    edition: str | None
    seed: str
    later_seeds: Mapping[str, str]
    rules: Rules
    limits: Limits


def match_digest(stage: int, deals: int, hashes: Iterable[str]) -> str:
    """`hashes` are the SHA-256 of its batches' records, by first deal and then by rotation."""
    return _digest(stage, deals, list(hashes))


def run_digest(terms: DigestedSettings, code: Mapping[str, str], schedule: Schedule) -> str:
    """`code` holds the hash of each entrant's code and parameters, by key."""
    limits = [terms.limits.move_seconds, terms.limits.game_seconds, terms.limits.load_seconds]
    settings = options_to_hash(terms.rules), list(map(float, limits)), terms.limits.memory_mb
    later = [terms.later_seeds] if terms.version > 1 else []
    return _digest(terms.arena, terms.edition, terms.seed, settings, code, schedule, *later)


def schedule_of(store: Store, matches: Sequence[StoredMatch]) -> Schedule:
    return [(m.bots, match_digest(m.stage, m.deals, store.record_hashes(m.id))) for m in matches]


def code_of(run: Run) -> dict[str, str]:
    return {key: each.published_hash for key, each in run.entrants.items()}


def digest_of(run: Run, schedule: Schedule) -> str:
    setup, seeds = run.setup, (run.seed, run.later_seeds)
    terms = DigestedSettings(
        setup.digest_version, setup.engine, run.edition, *seeds, setup.rules, setup.limits
    )
    return run_digest(terms, code_of(run), schedule)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
