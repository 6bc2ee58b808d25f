"""The digest of a run, which ties a participant's file of matches to the published result.

Published pages hold these digests, so the formulas stay as they are.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence

from arena.game.rules import Rules, options_to_hash
from arena.store.models import Run, StoredMatch
from arena.store.store import Store

Schedule = list[tuple[tuple[str, ...], str]]
"""For each match in order: the keys of its bots, and its digest."""


def match_digest(stage: int, deals: int, records: Iterable[bytes]) -> str:
    """`records` are those of its batches, by first deal and then by rotation."""
    return _digest(stage, deals, [hashlib.sha256(each).hexdigest() for each in records])


def run_digest(seed: str, rules: Rules, code: Mapping[str, str], schedule: Schedule) -> str:
    """`code` holds the hash of each entrant's code and parameters, by key."""
    return _digest(seed, options_to_hash(rules), code, schedule)


def schedule_of(store: Store, matches: Sequence[StoredMatch]) -> Schedule:
    return [(m.keys, match_digest(m.stage, m.deals, store.records(m.id))) for m in matches]


def code_of(run: Run) -> dict[str, str]:
    return {run.setup.keys.get(name, name): code for name, code in run.setup.bots.items()}


def digest_of_run(store: Store, run: Run) -> str:
    schedule = schedule_of(store, store.matches(run))
    return run_digest(run.seed, run.setup.rules, code_of(run), schedule)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
