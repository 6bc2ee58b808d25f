"""What the person should know before a run is played."""

from arena.arguments import argument
from arena.game.limits import Isolation, Limits
from arena.news import note
from arena.store.models import Run
from arena.store.store import Store
from arena.text import listed
from arena.tournament.spec import RunSpec

_UNUSED = {
    "decide_batch": "is not a BatchBot, so its decide_batch is never called. It plays by decide",
    "decide": "is a BatchBot, so its own decide is never called. It plays by decide_batch",
}


def warn_of_bots(spec: RunSpec) -> None:
    """Of code that is not used, and of a bot that will slow the run down."""
    for bot in {bot.origin: bot for bot in spec.field.entrants}.values():
        if bot.info.unused_method:
            note(f"Warning: {bot.name} {_UNUSED[bot.info.unused_method]}.")
        solves = bot.info.needs_solution and not bot.source.built_in
        if solves and spec.settings.isolation is Isolation.SANDBOX:
            note(
                f"Warning: {bot.name} inherits from Optimal. The sandbox hides the solved game, so "
                "it solves the game again for every batch, within load_seconds. That is slow; "
                "`exclude` leaves it out."
            )


def warn_of_settings(spec: RunSpec) -> None:
    """Of settings that have no effect in this run."""
    if spec.settings.isolation is Isolation.NONE:
        if spec.settings.limits != Limits():
            note("With isolation none, Python bots have no limits.")
        if (spec.settings.workers or 1) > 1:
            note("With isolation none, there is one worker.")
    if spec.settings.isolation is Isolation.SANDBOX and not spec.cluster:
        from arena.hosting import sandbox

        if not sandbox.limits_processes():
            note(
                "Warning: as the system's root inside a user namespace, Arena cannot limit a "
                "sandboxed bot's processes. Run it as an ordinary user."
            )
    is_taken = spec.settings.isolation is Isolation.WASM and not spec.settings.isolation_is_chosen
    if is_taken and spec.kind == "run":
        note("The isolation is wasm, since bubblewrap cannot run here.")
    if spec.cluster and spec.settings.workers:
        note(f"On a cluster, {argument('workers')} applies only to finding the bots.")


def warn_of_seed(store: Store, run: Run, spec: RunSpec) -> None:
    """In a contest, a known seed matters. One that is written is obeyed all the same."""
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
    known = {each.version for each in first.setup.entrants}
    changed = [
        e.name for e in run.setup.entrants if e.version not in known and not e.source.built_in
    ]
    if changed:
        note(
            f"Warning: run {first.id} reported this seed, so code that is new or changed since "
            f"then could know the dice: {listed(changed)}. That matters in a contest."
        )
