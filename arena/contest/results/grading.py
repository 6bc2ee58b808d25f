"""Grades against fixed bots. Everyone plays `Optimal` on the same dice, which nobody sees."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from arena import strategies
from arena.api.workbench.evaluate import evaluate
from arena.api.workbench.session import Session
from arena.config.parsing import ParamReader
from arena.config.settings import Settings
from arena.entrants.choices import complete, find
from arena.entrants.copying import Unreadable
from arena.entrants.discovery import Finder, installed_bot, open_finder
from arena.entrants.stored import can_restore, restore_code
from arena.errors import InputError
from arena.files import shown
from arena.game.dice import one_way
from arena.game.entrant import Entrant
from arena.game.rules import options_to_hash
from arena.history.history import History
from arena.history.view import RunView
from arena.news import task
from arena.stats.grading import Anchor, GradingScale
from arena.stats.outcomes import Evaluation
from arena.stats.results import Standing
from arena.store.graded import Grade, Measure
from arena.store.store import Store
from arena.text import fingerprint, fold

GAMES = 20_000
_ESTIMATE_GAMES = 4000
_AT_ONCE = 8
"""Bots for each worker. Their results are stored before the next ones begin."""


def grade(history: History, view: RunView) -> dict[str, Grade | str]:
    """By label, for those in the run's standings but the built-in bots: a grade, or why none."""
    store, found, bots = history.store, dict[str, Grade | str](), dict[str, Entrant]()
    settings = replace(
        history.settings, seed=one_way("grading", store.secret, history.season).hex()
    )
    with open_finder(settings) as finder:
        for label in (row.bot for row in view.ranking.standings):
            stored = view.entrants[label]
            if stored.person or (history.people.roster is None and not stored.source.built_in):
                if not can_restore(stored):
                    found[label] = "the store has no copy of the code that played"
                    continue
                restore_code(store, finder, stored.entrant)
                try:
                    bots[label] = replace(
                        stored.entrant, source=finder.as_submission(stored.source)
                    )
                except Unreadable as error:
                    found[label] = str(error)
        scale = _scale(finder, store, GAMES)
        for label, measure in zip(bots, _measures(finder, store, list(bots.values()), GAMES)):
            found[label] = _grade(scale, measure)
    return found


def estimate(finder: Finder, bot: Entrant) -> Grade:
    """On dice that anyone may know, and from fewer games."""
    with Store(None, create=True) as store:
        scale = _scale(finder, store, GAMES, "estimate")
        return _grade(scale, _measures(finder, store, [bot], _ESTIMATE_GAMES, "estimate")[0])


def estimate_from(finder: Finder, store: Store, measure: Measure) -> Grade:
    """The named bots' figures are kept in the store."""
    return _grade(_scale(finder, store, GAMES, "estimate"), measure)


def _grade(scale: GradingScale, measure: Measure) -> Grade:
    return Grade(list(scale.anchors), measure)


def _scale(finder: Finder, store: Store, games: int, seed: str | None = None) -> GradingScale:
    settings, finder = finder.settings, finder.without_people()
    try:
        with finder.named_by_the_file():
            bots = [_named(finder, name) for name in settings.grading]
        measures = _measures(finder, store, bots, games, seed)
        pairs = zip(settings.grading.items(), measures)
        return GradingScale([Anchor(*given, m.win_rate, m.error) for given, m in pairs])
    except InputError as error:
        raise InputError(f"{shown(settings.path or Path())}: {error}") from None


def _named(finder: Finder, name: str) -> Entrant:
    """A built-in bot is found without running the bots folder."""
    own = next((each for each in strategies.__all__ if fold(each) == fold(name)), None)
    if own:
        return installed_bot(getattr(strategies, own))
    path = finder.settings.path
    if not finder.settings.people.named(name):
        bot = complete(find(finder, name, ParamReader(), home=path and path.parent))
        if not bot.person:
            return bot
    raise InputError(f"`grading` cannot name {name}: classmates must change nobody's grade.")


def _measures(
    finder: Finder, store: Store, bots: Sequence[Entrant], games: int, seed: str | None = None
) -> list[Measure]:
    """From the store, or played now. The games themselves go to no file and no log."""
    settings = replace(finder.settings, seed=seed or finder.settings.seed, games=games)
    settings = replace(settings, analysis=True, rank_by="win_rate")
    keys = [_key(finder, settings, bot) for bot in bots]
    known = {key: found for key in keys if (found := store.graded.get(key))}
    new = list({key: bot for key, bot in zip(keys, bots) if key not in known}.items())
    rivals = [[installed_bot(strategies.Optimal)] * (settings.players - 1)]
    size = _AT_ONCE * settings.worker_count
    with task("Grading", "games", len(new) * games) if new else nullcontext():
        for part in (dict(new[at : at + size]) for at in range(0, len(new), size)):
            with Store(None, create=True) as scratch:
                played = evaluate(
                    Session(settings, finder, scratch), list(part.values()), rivals, quiet=True
                )
            for key, each, (tally,) in zip(part, played.evaluations, played.tallies):
                faults = Counter[str]()
                for fault in played.finished.findings.faults.values():
                    faults[fault.original_kind] += fault.count * (fault.bot == tally.bots[0])
                known[key] = store.graded.add(key, measure_of(each, dict(+faults)))
    return [known[key] for key in keys]


def measure_of(found: Evaluation | Standing, faults: dict[str, int]) -> Measure:
    """Luck is taken out of a forfeit too, but no bot gets points without having won."""
    rate, (low, high) = found.win_rate, found.win_rate_ci
    if rate and found.adjusted_win_rate is not None and found.adjusted_win_rate_ci:
        rate, (low, high) = found.adjusted_win_rate, found.adjusted_win_rate_ci
    return Measure(found.games, rate, max(rate - low, high - rate), faults)


def _key(finder: Finder, settings: Settings, bot: Entrant) -> str:
    """Identical submissions share it, whatever their folders are called. It is stored."""
    source, hosting, code = (
        bot.source,
        finder.launcher.hosting,
        bot.source.digest or bot.source.location,
    )
    if source.in_folder:
        files = hosting.snapshot.manifest(source.digest)
        own = ((name.partition("/"), each) for name, each in files.items())
        code = fingerprint(
            sorted(
                ("" if top == source.location else top, rest, each) for (top, _, rest), each in own
            )
        )
    terms = options_to_hash(settings.rules), settings.players, settings.games, settings.limits
    held_to = (hosting.isolation.value, source.closed_book) if not source.built_in else ()
    return fingerprint(
        settings.seed, terms, held_to, code, bot.info.name, sorted(bot.params.items())
    )
