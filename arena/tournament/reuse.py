"""What makes two runs or two matches the same: the grounds for resuming and for reuse."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from arena.entrants import fingerprints
from arena.entrants.stored import as_stored
from arena.errors import DamagedData
from arena.game.entrant import Entrant
from arena.game.faults import MACHINE_DEPENDENT
from arena.history.opening import enter_season
from arena.store.models import Run, Setup, StoredMatch, to_json
from arena.store.store import Store
from arena.text import fingerprint, fold, listed
from arena.tournament.spec import RunSpec
from arena.version import engine


def new_run(
    spec: RunSpec, seed: str, store: Store, elsewhere: Sequence[str] = (), runtime: str = ""
) -> Run:
    """A run as it is first stored. `elsewhere` is what other machines have installed."""
    settings, field, secret = spec.settings, spec.field, store.secret
    setup = Setup(
        options=asdict(settings.rules),
        players=settings.players,
        limits=settings.limits,
        isolation=settings.isolation,
        same_dice=settings.same_dice,
        seed_is_drawn=settings.seed is None,
        format=spec.format.keys,
        engine=engine(),
        libraries=fingerprint(fingerprints.python(), fingerprints.packages(), *elsewhere),
        digest_version=2,
        bots_dir=str(settings.bots_dir) if settings.bots_dir else None,
        entrants=[as_stored(bot, secret, field.entry_of(bot)) for bot in field.entrants],
        barred=[as_stored(bot, secret, field.entry_of(bot)) for bot in field.barred],
        absent=list(field.absent),
        has_roster=settings.roster is not None,
        aliases=settings.aliases,
        disqualified=list(field.disqualified.items()),
        best_editions=settings.best_editions,
        runtime=runtime,
        in_the_file=spec.in_the_file,
    )
    # An interrupted run is resumed by a later one with the same plan, also after an upgrade.
    terms = settings.terms.in_a_plan()
    if settings.same_dice:
        terms["same_dice"] = True
    format_ = spec.format.name, sorted(spec.format.options.items())
    plan = fingerprint(spec.kind, terms, format_, settings.games, settings.seed)
    season = enter_season(settings, store) if spec.kind in ("run", "ladder") else ""
    return Run(spec.kind, season, settings.name, spec.edition, plan, seed, to_json(setup).encode())


def match_key(match: StoredMatch, run: Run, bots: Mapping[str, Entrant]) -> str:
    """Everything that decides a match."""
    setup = run.setup
    code = [
        (run.entrants[key].version, bots[key].source.closed_book, _interpreter(bots[key]))
        for key in match.bots
    ]
    environment = setup.engine, setup.libraries, *setup.terms.in_a_match()
    return fingerprint(
        (*environment, setup.runtime),
        code,
        match.bots,
        match.deals,
        match.stage,
        run.seed_of(match),
        setup.same_dice,
    )


def meeting_of(match: StoredMatch, run: Run, bots: Mapping[str, Entrant]) -> str:
    """The same bots on the same dice, which a season counts once. The formula stays as it is."""
    seated = [(key, bots[key].makeup(with_documents=False)) for key in match.bots]
    return fingerprint(seated, run.seed_of(match), match.stage, int(run.setup.same_dice))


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


def _interpreter(bot: Entrant) -> object:
    """Changes when the program that runs a bot in another language is upgraded."""
    command = bot.source.command
    found = shutil.which(command[0]) if command and "/" not in command[0] else None
    return found and (Path(found).stat().st_size, Path(found).stat().st_mtime_ns)
