"""Saying why a run had to play matches that the file's last run had played."""

from collections.abc import Sequence

from arena.errors import DamagedData
from arena.game.faults import MACHINE_DEPENDENT
from arena.history.changes import runs_before
from arena.store.entrants import StoredEntrant
from arena.store.models import Run, RunFault
from arena.store.store import Store
from arena.text import fold, listed

_Pairs = list[tuple[StoredEntrant, StoredEntrant | None]]
"""Each entrant of a run is paired with what it was in the last run, or with None if it is new."""


def why_played_again(store: Store, run: Run, in_full: bool) -> str:
    """Return a sentence on why a run could not reuse the matches of its file's last run.

    It is "" if there is nothing to say. Unless `in_full` is set, the sentence leaves out what
    surprises nobody: changed bots, and a drawn seed.
    """
    last = _last_run_before(store, run)
    if last is None:
        return ""
    has_unreusable = store.has_unreusable_match(last)
    try:
        old_deals = {match.deals for match in store.matches(last, 1)}
        new_deals = {match.deals for match in store.matches(run, 1)}
        faults = store.outcome(last).faults if has_unreusable else []
    except DamagedData:
        return f"Run {last.id} is damaged, so its matches were played again."

    pairs = _pair_entrants(last, run)
    reasons = []
    if last.seed != run.seed and (in_full or not run.setup.seed_is_drawn):
        reasons.append("the seed is different")
    reasons += _changes_of_settings(last, run, deals_changed=old_deals != new_deals)
    if any(then and then.source.closed_book != now.source.closed_book for now, then in pairs):
        reasons.append("closed_book changed")
    reasons += _changes_of_environment(last, run)
    reasons += _changes_of_entrants(pairs, in_full, has_same_seed=last.seed == run.seed)
    if has_unreusable:
        reasons.append(_why_unreusable(last, faults))
    if in_full and not reasons:
        reasons.append("other tables met, or a program's interpreter changed")
    if not reasons:
        return ""
    return f"Since run {last.id}, {'; '.join(reasons)}."


def _last_run_before(store: Store, run: Run) -> Run | None:
    """Return the latest earlier run of the same edition, or else of the same season."""
    earlier = [old for old in runs_before(store, run) if old.is_readable]
    same_edition = [old for old in earlier if fold(old.edition or "") == fold(run.edition or "")]
    if same_edition:
        return same_edition[-1]
    return earlier[-1] if earlier else None


def _pair_entrants(last: Run, run: Run) -> _Pairs:
    """Pair each of the run's entrants with the last run's of the same key, or else the same id."""
    aliases = {fold(name): fold(later) for name, later in run.setup.aliases.items()}
    by_id = {aliases.get(then.id.text, then.id.text): then for then in last.setup.entrants}
    return [
        (now, last.entrants.get(now.key) or by_id.get(now.id.text)) for now in run.setup.entrants
    ]


def _changes_of_settings(last: Run, run: Run, deals_changed: bool) -> list[str]:
    """Return a phrase for each setting that differs between the last run and this one."""
    old = last.setup
    new = run.setup
    changes = []
    if old.rules != new.rules:
        changes.append("the rules changed")
    if old.players != new.players:
        changes.append("the size of the tables changed")
    elif deals_changed:
        changes.append("the number of games changed")
    if old.format is not None and old.format != new.format:
        changes.append("the format changed")
    if old.same_dice != new.same_dice:
        changes.append("same_dice changed")
    if old.limits != new.limits:
        changes.append("the limits changed")
    return changes


def _changes_of_environment(last: Run, run: Run) -> list[str]:
    """Return a phrase for each change since the last run in the isolation or the software."""
    old = last.setup
    new = run.setup
    changes = []
    if old.isolation != new.isolation:
        changes.append("the isolation changed")
    elif old.runtime != new.runtime:
        changes.append("the runtime of wasm changed")
    if old.engine != new.engine:
        changes.append("Arena changed")
    if old.libraries and old.libraries != new.libraries:
        changes.append("Python or an installed package changed")
    return changes


def _changes_of_entrants(pairs: _Pairs, in_full: bool, has_same_seed: bool) -> list[str]:
    """Return phrases that name the entrants that have changed since the last run.

    Those whose dice changed under the same seed are always named. Edited and new ones are named
    only if `in_full`.
    """
    edited = [now.name for now, then in pairs if then and then.version != now.version]
    with_new_key = [now.name for now, then in pairs if then and then.key != now.key]
    added = [now.name for now, then in pairs if not then]
    changes = []
    if in_full and edited:
        changes.append(f"the code, files or parameters of {listed(edited)} changed")
    if with_new_key and has_same_seed:  # The dice follow from the keys.
        changes.append(f"the dice changed for {listed(with_new_key)}")
    if in_full and added:
        changes.append(f"{listed(added)} joined")
    return changes


def _why_unreusable(last: Run, faults: Sequence[RunFault]) -> str:
    """Say why a match of the last run cannot be reused: a fault that may not recur, or damage."""
    mishaps = [
        f"{last.labels[fault.bot]} {MACHINE_DEPENDENT[fault.original_kind]}"
        for fault in faults
        if fault.machine_dependent
    ]
    if not mishaps:
        return "a match's record is damaged"
    return f"{listed(dict.fromkeys(mishaps))}, and such a match is always played again"
