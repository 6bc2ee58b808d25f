"""What makes two runs or two matches the same: the grounds for resuming and for reuse."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from arena.catalog import versions
from arena.catalog.versions import fingerprint
from arena.config.spec import RunSpec
from arena.errors import DamagedData
from arena.game.faults import MACHINE_DEPENDENT
from arena.game.rules import options_to_hash
from arena.history.kept import kept_bot
from arena.hosting.entrant import Entrant
from arena.store.models import Recipe, Run, Setup, StoredMatch, to_json
from arena.store.store import Store
from arena.text import count, fold, listed


def new_run(spec: RunSpec, seed: str, elsewhere: Sequence[str] = ()) -> Run:
    """A run as it is first stored. `elsewhere` is what other machines have installed."""
    setup = Setup(
        options=asdict(spec.rules),
        players=spec.players,
        limits=spec.limits,
        isolation=spec.isolation,
        engine=versions.engine(),
        aliases=spec.aliases,
        bots_dir=str(spec.bots_dir) if spec.bots_dir else None,
        bots={bot.name: fingerprint(bot.identity) for bot in spec.entrants},
        made_from={bot.name: _recipe(bot) for bot in spec.entrants},
        with_documents={
            bot.name: with_documents(bot)
            for bot in spec.entrants
            if bot.source.digest_with_documents
        },
        libraries=fingerprint(versions.python(), versions.packages(), *elsewhere),
        path=str(spec.path) if spec.path else None,
        format=spec.format_keys,
        entrants=[kept_bot(bot) for bot in (*spec.entrants, *spec.barred)],
        ids={bot.name: bot.person for bot in spec.entrants if bot.person},
        keys={bot.name: bot.key for bot in spec.entrants if bot.key != bot.name},
        labels={each.id: spec.people.label(each) for each in spec.people.by_id.values()},
        absent=spec.absent,
        refused=spec.refused,
        same_dice=spec.same_dice,
        has_roster=spec.roster is not None,
        disqualified=list(spec.disqualified),
        best_editions=spec.best_editions,
    )
    # An interrupted run is resumed by a later one with the same plan, also after an upgrade.
    settings = {"rules": options_to_hash(spec.rules), "players": spec.players}
    settings |= {"limits": asdict(spec.limits), "isolation": spec.isolation.value}
    settings |= {"same_dice": True} if spec.same_dice else {}
    format_ = spec.format_name, sorted(spec.options.items())
    plan = fingerprint(spec.kind, settings, format_, spec.games, spec.seed)
    return Run(spec.kind, spec.stem, spec.name, spec.edition, plan, seed, to_json(setup).encode())


def match_key(match: StoredMatch, run: Run, bots: Mapping[str, Entrant]) -> str:
    """Everything that decides a match."""
    setup, programs = run.setup, [_interpreter(bots[name]) for name in match.bots]
    environment = setup.engine, setup.libraries, setup.options, setup.limits, setup.isolation
    return fingerprint(environment, programs, match.deals, meeting_key(match, run, bots))


def meeting_key(match: StoredMatch, run: Run, bots: Mapping[str, Entrant]) -> str:
    """The same bots on the same dice, which a season counts once. The formula stays as it is."""
    seated = [(bots[name].key, bots[name].identity) for name in match.bots]
    return fingerprint(seated, run.seed, match.stage, int(run.setup.same_dice))


def why_not_reused(store: Store, run: Run, played: int) -> str:
    """A sentence on what is different from the file's last run, if there was one.

    `played` counts the matches that were not reused.
    """
    earlier = [each for each in store.runs() if each.id < run.id and each.finished]
    earlier = [e for e in earlier if (e.kind, e.file) == (run.kind, run.file) and e.is_readable]
    if not earlier:
        return ""
    last = ([e for e in earlier if fold(e.edition or "") == fold(run.edition or "")] or earlier)[-1]
    old, new = last.setup, run.setup
    start = f"Could not reuse {count(played, 'match')} from run {last.id}"
    changed = [
        name
        for name, code in new.bots.items()
        if old.bots.get(name, code) not in (code, new.with_documents.get(name))
    ]
    keys = {old.keys.get(name, name) for name in old.bots}
    added = [name for name in new.bots if new.keys.get(name, name) not in keys]
    has_unreusable = store.has_unreusable_match(last)
    try:
        deals = [{match.deals for match in store.matches(each, 1)} for each in (last, run)]
        faults = store.outcome(last).faults if has_unreusable else []
    except DamagedData:
        return f"{start}, which is damaged."
    unsteady = listed(
        dict.fromkeys(
            f"{f.bot} {MACHINE_DEPENDENT[f.original_kind]}" for f in faults if f.machine_dependent
        )
    )
    reasons = {
        "the seed is different": last.seed != run.seed,
        "the rules changed": old.rules != new.rules,
        "the size of the tables changed": old.players != new.players,
        "the number of games changed": old.players == new.players and deals[0] != deals[1],
        "the format changed": old.format not in (None, new.format),
        "same_dice changed": old.same_dice != new.same_dice,
        "the limits changed": old.limits != new.limits,
        "the isolation changed": old.isolation != new.isolation,
        "Arena changed": old.engine != new.engine,
        "Python or an installed package changed": old.libraries not in ("", new.libraries),
        f"the code, files or parameters of {listed(changed)} changed": changed,
        f"{listed(added)} did not play in it": added,
        f"{unsteady}, and such a match is always played again": unsteady,
        "a match's record is damaged": has_unreusable and not unsteady,
    }
    found = [reason for reason, holds in reasons.items() if holds]
    found = found or ["other tables met, or a program's interpreter changed"]
    return f"{start}: {'; '.join(found)}."


def with_documents(bot: Entrant) -> str:
    """Its version as older runs have it."""
    source = replace(bot.source, digest=bot.source.digest_with_documents)
    return fingerprint(replace(bot, source=source).identity)


def _recipe(bot: Entrant) -> Recipe:
    params = json.loads(json.dumps(bot.params, default=repr, skipkeys=True))
    return Recipe(bot.source.location, bot.source.built_in, bot.info.name, params)


def _interpreter(bot: Entrant) -> object:
    """Changes when the program that runs a bot in another language is upgraded."""
    command = bot.source.command
    found = shutil.which(command[0]) if command and "/" not in command[0] else None
    return found and (Path(found).stat().st_size, Path(found).stat().st_mtime_ns)
