"""The warnings that are given before a run is played."""

from arena.arguments import argument
from arena.game.limits import Isolation, Limits
from arena.news import note
from arena.store.models import Run
from arena.store.store import Store
from arena.text import listed
from arena.tournament.spec import RunSpec

_WHY_UNUSED = {
    "decide_batch": "is not a BatchBot, so its decide_batch is never called. It plays by decide",
    "take_over_batch": "is not a BatchBot, so its take_over_batch is never called. Write take_over",
    "decide": "is a BatchBot, so its own decide is never called. It plays by decide_batch",
}


def warn_of_bots(spec: RunSpec) -> None:
    """Warn of a bot's method that is never called, and of a bot that will slow the run down."""
    distinct_bots = {bot.origin: bot for bot in spec.field.entrants}
    for bot in distinct_bots.values():
        if bot.info.unused_method:
            note(f"Warning: {bot.name} {_WHY_UNUSED[bot.info.unused_method]}.")
        solves = bot.info.needs_solution and not bot.source.built_in
        if solves and spec.settings.isolation is Isolation.SANDBOX:
            note(
                f"Warning: {bot.name} inherits from Optimal. The sandbox hides the solved game, so "
                "it solves the game again for every batch, within load_seconds. That is slow; "
                "`exclude` leaves it out."
            )


def warn_of_settings(spec: RunSpec) -> None:
    """Warn of settings that have no effect in this run, and of an unexpected isolation."""
    settings = spec.settings
    if settings.isolation is Isolation.NONE:
        if settings.limits != Limits():
            note("With isolation none, Python bots have no limits.")
        if (settings.workers or 1) > 1:
            note("With isolation none, there is one worker.")
    if settings.isolation is Isolation.SANDBOX and not spec.cluster:
        from arena.hosting import sandbox

        if not sandbox.limits_processes():
            note(
                "Warning: as the system's root inside a user namespace, Arena cannot limit a "
                "sandboxed bot's processes. Run it as an ordinary user."
            )
    fell_back_to_wasm = settings.isolation is Isolation.WASM and not settings.isolation_is_chosen
    if fell_back_to_wasm and spec.kind == "run":
        note("The isolation is wasm, since bubblewrap cannot run here.")
    if spec.cluster and settings.workers:
        note(f"On a cluster, {argument('workers')} applies only to finding the bots.")


def warn_of_seed(store: Store, run: Run, spec: RunSpec) -> None:
    """Warn if a fixed seed could let a bot in a contest know the dice. It is used all the same."""
    sandboxed = spec.settings.isolation.is_sandbox
    if spec.settings.seed is None:
        return
    if sandboxed:
        note(
            "Warning: this sandboxed tournament fixes its seed, and whoever knows the seed can "
            "work out every throw. For a real contest, leave `seed` out."
        )
    if not (sandboxed or spec.edition):
        return
    reported = (old for old in store.runs() if old.finished and old.seed == run.seed)
    first = next((old for old in reported if old.is_readable), run)
    versions_then = {entrant.version for entrant in first.setup.entrants}
    changed = [
        entrant.name
        for entrant in run.setup.entrants
        if entrant.version not in versions_then and not entrant.source.built_in
    ]
    if changed:
        note(
            f"Warning: run {first.id} reported this seed, so code that is new or changed since "
            f"then could know the dice: {listed(changed)}. That matters in a contest."
        )
