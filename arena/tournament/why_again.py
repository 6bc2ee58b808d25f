"""Saying why a run had to play matches that the file's last run had played."""

from arena.errors import DamagedData
from arena.game.faults import MACHINE_DEPENDENT
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold, listed


def why_played_again(store: Store, run: Run, in_full: bool) -> str:
    """A sentence on what is different from the file's last run, if there was one.

    Unless it is `in_full`, it leaves out what nobody wonders at: changed bots, and a drawn seed.
    """
    earlier = [each for each in store.runs_of(run.season) if each.id < run.id and each.is_readable]
    if not earlier:
        return ""
    last = ([e for e in earlier if fold(e.edition or "") == fold(run.edition or "")] or earlier)[-1]
    old, new = last.setup, run.setup
    start = f"Since run {last.id}"
    aliases = {fold(name): fold(later) for name, later in new.aliases.items()}
    by_id = {aliases.get(each.id.text, each.id.text): each for each in old.entrants}
    known = [
        (each, last.entrants.get(each.key) or by_id.get(each.id.text)) for each in new.entrants
    ]
    has_new_dice = [now.name for now, then in known if then and then.key != now.key]
    changed = [now.name for now, then in known if then and then.version != now.version]
    added = [now.name for now, then in known if not then]
    has_unreusable = store.has_unreusable_match(last)
    try:
        deals = [{match.deals for match in store.matches(each, 1)} for each in (last, run)]
        faults = store.outcome(last).faults if has_unreusable else []
    except DamagedData:
        return f"Run {last.id} is damaged, so its matches were played again."
    unsteady = listed(
        dict.fromkeys(
            f"{last.labels[f.bot]} {MACHINE_DEPENDENT[f.original_kind]}"
            for f in faults
            if f.machine_dependent
        )
    )
    reasons = {
        "the seed is different": last.seed != run.seed and (in_full or not new.seed_is_drawn),
        "the rules changed": old.rules != new.rules,
        "the size of the tables changed": old.players != new.players,
        "the number of games changed": old.players == new.players and deals[0] != deals[1],
        "the format changed": old.format not in (None, new.format),
        "same_dice changed": old.same_dice != new.same_dice,
        "the limits changed": old.limits != new.limits,
        "closed_book changed": any(
            t and t.source.closed_book != n.source.closed_book for n, t in known
        ),
        "the isolation changed": old.isolation != new.isolation,
        "the runtime of wasm changed": old.isolation == new.isolation
        and old.runtime != new.runtime,
        "Arena changed": old.engine != new.engine,
        "Python or an installed package changed": old.libraries not in ("", new.libraries),
        f"the code, files or parameters of {listed(changed)} changed": in_full and changed,
        f"{listed(has_new_dice)} now get other dice": has_new_dice,
        f"{listed(added)} joined": in_full and added,
        f"{unsteady}, and such a match is always played again": unsteady,
        "a match's record is damaged": has_unreusable and not unsteady,
    }
    found = [reason for reason, holds in reasons.items() if holds]
    found = found or ["other tables met, or a program's interpreter changed"] * in_full
    return f"{start}, {'; '.join(found)}." if found else ""
