"""The digest of a run, which ties a participant's file of matches to the published result.

Published pages hold these digests, so the formulas stay as they are.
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


class Terms(NamedTuple):
    arena: str
    edition: str | None
    seed: str
    rules: Rules
    limits: Limits


def match_digest(stage: int, deals: int, records: Iterable[bytes]) -> str:
    """`records` are those of its batches, by first deal and then by rotation."""
    return _digest(stage, deals, [hashlib.sha256(each).hexdigest() for each in records])


def run_digest(terms: Terms, code: Mapping[str, str], schedule: Schedule) -> str:
    """`code` holds the hash of each entrant's code and parameters, by key."""
    limits = [terms.limits.move_seconds, terms.limits.game_seconds, terms.limits.load_seconds]
    settings = options_to_hash(terms.rules), list(map(float, limits)), terms.limits.memory_mb
    return _digest(terms.arena, terms.edition, terms.seed, settings, code, schedule)


def schedule_of(store: Store, matches: Sequence[StoredMatch]) -> Schedule:
    return [(m.keys, match_digest(m.stage, m.deals, store.records(m.id))) for m in matches]


def code_of(run: Run) -> dict[str, str]:
    return {run.setup.keys.get(name, name): code for name, code in run.setup.bots.items()}


def digest_of(run: Run, schedule: Schedule) -> str:
    terms = Terms(run.setup.engine, run.edition, run.seed, run.setup.rules, run.setup.limits)
    return run_digest(terms, code_of(run), schedule)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
