"""A published seed is spent: a bot written afterwards could work out every throw."""

from arena.config.file import Tournament
from arena.store.models import Run
from arena.store.store import Store
from arena.tournament.notes import say


def warn_of_spent_seed(store: Store, run: Run, tournament: Tournament) -> None:
    if tournament.isolation == "sandbox" and tournament.seed is not None:
        say(
            "Warning: this sandboxed tournament fixes its seed, and whoever knows the seed can "
            "work out every throw. For a real contest, leave `seed` out."
        )
    reported = [old for old in store.runs() if old.finished and old.seed == run.seed]
    if reported:
        known = set(reported[0].setup["bots"].values())
        changed = [
            name
            for name, code in run.setup["bots"].items()
            if code not in known and not run.setup["made_from"][name]["built_in"]
        ]
        if changed:
            names = ", ".join(changed[:5]) + (" and others" if len(changed) > 5 else "")
            say(
                f"Warning: run {reported[0].id} reported this seed, so code that is new or "
                f"changed since then could know the dice: {names}. That matters in a contest."
            )
