"""The keys that say when two runs or two matches are the same, for resuming and for reuse."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from arena.entrants import fingerprints
from arena.entrants.stored import as_stored
from arena.game.entrant import Entrant
from arena.history.file_seasons import enter_season
from arena.store.models import Run, Setup, StoredMatch, to_json
from arena.store.store import Store
from arena.text import fingerprint
from arena.tournament.spec import RunSpec
from arena.version import engine


def new_run(
    spec: RunSpec, seed: str, store: Store, elsewhere: Sequence[str] = (), runtime: str = ""
) -> Run:
    """Return the `Run` that describes a spec, ready to be stored.

    `elsewhere` has fingerprints of the packages on a cluster's machines, and `runtime` names the
    runtime under isolation `wasm`. A tournament file that has no season yet gets one in the store.
    """
    settings = spec.settings
    secret = store.secret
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
        entrants=[as_stored(bot, secret) for bot in spec.field.entrants],
        barred=[],
        absent=[],
        has_roster=settings.course.roster is not None,
        aliases=settings.course.aliases,
        disqualified=[],
        best_editions=settings.course.best_editions,
        runtime=runtime,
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
    """Return a hash of everything that decides a match, by which a stored match is reused."""
    setup = run.setup
    code = [
        (run.entrants[key].version, bots[key].source.closed_book, _interpreter_stamp(bots[key]))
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
    """Return a hash of a match's bots and dice. A season counts matches that share it once.

    Stored data depends on the formula, so it stays as it is.
    """
    seated = [(key, bots[key].makeup(with_documents=False)) for key in match.bots]
    return fingerprint(seated, run.seed_of(match), match.stage, int(run.setup.same_dice))


def _interpreter_stamp(bot: Entrant) -> tuple[int, int] | None:
    """Return the size and the time of the installed program that runs a bot, if one does.

    They change when the interpreter of a bot in another language is upgraded.
    """
    command = bot.source.command
    if not command or "/" in command[0]:
        return None
    program = shutil.which(command[0])
    if program is None:
        return None
    status = Path(program).stat()
    return status.st_size, status.st_mtime_ns
