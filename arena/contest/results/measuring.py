"""This module measures bots against `Optimal`, all on the same dice, which nobody sees."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace

from arena import strategies
from arena.api.workbench.evaluate import evaluate
from arena.api.workbench.session import Session
from arena.config.terms import Terms
from arena.entrants.discovery import Finder, examine, installed_bot
from arena.entrants.folder import NotLoaded, Outline
from arena.game.entrant import Entrant
from arena.news import task
from arena.stats.outcomes import Evaluation
from arena.stats.results import Standing
from arena.store.graded import Measure
from arena.store.models import RunFault
from arena.store.store import Store
from arena.text import fingerprint

_AT_ONCE = 8
"""Each worker gets so many bots. Their results are stored before the next ones begin."""


class Measurer:
    """A measurer stores each result, so that no code is measured twice on the same terms."""

    def __init__(self, finder: Finder, store: Store, seed: str, games: int) -> None:
        self._finder = finder
        self._store = store
        self._seed = seed
        self._games = games

    def measure(self, bots: Sequence[Entrant]) -> list[Measure]:
        """Return each bot's result against `Optimal`, playing only those that have none stored.

        No file or log gets the games.
        """
        settings = self._finder.settings
        terms = replace(settings.terms, isolation=self._finder.launcher.hosting.isolation)
        keys = [self._key(bot, replace(terms, closed_book=bot.source.closed_book)) for bot in bots]
        known = {key: stored for key in keys if (stored := self._store.graded.get(key))}
        new = list({key: bot for key, bot in zip(keys, bots) if key not in known}.items())
        size = _AT_ONCE * settings.worker_count
        progress = task("Grading", "games", len(new) * self._games) if new else nullcontext()
        with progress:
            for start in range(0, len(new), size):
                part = dict(new[start : start + size])
                for (key, bot), measure in zip(part.items(), self._settled(list(part.values()))):
                    if self.failure_to_load(bot, measure):  # It may load another day.
                        known[key] = measure
                    else:
                        known[key] = self._store.graded.add(key, measure)
        return [known[key] for key in keys]

    def stored(self, bot: Entrant, terms: Terms) -> Measure | None:
        """Look up how a bot did on some terms, without playing."""
        return self._store.graded.get(self._key(bot, terms))

    def failure_to_load(self, bot: Entrant, measure: Measure) -> NotLoaded | None:
        """Return why a bot that forfeited every game does not load, or None for any other bot."""
        if forfeits_in(measure) < measure.games or bot.source.kind != "file":
            return None
        imports = {"numpy"} if bot.info.preload_numpy else set()
        examined = examine(self._finder.launcher, bot.source, Outline(imports, set(), set()))
        return next((each for each in examined if isinstance(each, NotLoaded)), None)

    def _settled(self, bots: Sequence[Entrant]) -> list[Measure]:
        """Return the result that counts for each bot.

        A result is stored for good, so a fault that may be the machine's doing must happen twice.
        Such a bot plays the same games again by itself, and the try with fewer forfeits counts.
        """
        measures = []
        for bot, (measure, is_in_doubt) in zip(bots, self._play(bots)):
            if is_in_doubt:
                ((second_try, _),) = self._play([bot])
                measure = min(measure, second_try, key=forfeits_in)
            measures.append(measure)
        return measures

    def _play(self, bots: Sequence[Entrant]) -> list[tuple[Measure, bool]]:
        """Play each bot against `Optimal`. The games are not kept.

        Return each bot's result, and whether it had a fault that depends on the machine.
        """
        settings = replace(self._finder.settings, seed=self._seed, games=self._games)
        settings = replace(settings, analysis=True, rank_by="win_rate")
        rivals = [[installed_bot(strategies.Optimal)] * (settings.players - 1)]
        with Store(None, create=True) as scratch:
            played = evaluate(Session(settings, self._finder, scratch), bots, rivals, quiet=True)
        faults = played.finished.findings.faults.values()
        results = []
        for evaluation, (tally,) in zip(played.evaluations, played.tallies):
            own = [each for each in faults if each.bot == tally.bots[0]]
            is_in_doubt = any(each.machine_dependent for each in own)
            results.append((measure_of(evaluation, own), is_in_doubt))
        return results

    def _key(self, bot: Entrant, terms: Terms) -> str:
        """Return the key under which a bot's measure is stored, so the formula must stay.

        Identical submissions share it, whatever their folders are called.
        """
        source = bot.source
        code = source.digest or source.location
        if source.in_folder:
            files = []
            manifest = self._finder.launcher.hosting.snapshot.manifest(source.digest)
            for name, file_hash in manifest.items():
                top, _, rest = name.partition("/")
                files.append(("" if top == source.location else top, rest, file_hash))
            code = fingerprint(sorted(files))
        held_to = terms.in_a_grade(self._games, source.built_in)
        return fingerprint(self._seed, *held_to, code, bot.info.name, sorted(bot.params.items()))


def measure_of(result: Evaluation | Standing, faults: Iterable[RunFault]) -> Measure:
    """Make a measure of a result, with the luck taken out where that is known.

    Luck is taken out of a forfeit too, so a bot that has never won keeps its plain rate of 0.
    """
    rate = result.win_rate
    low, high = result.win_rate_ci
    if rate and result.adjusted_win_rate is not None and result.adjusted_win_rate_ci:
        rate = result.adjusted_win_rate
        low, high = result.adjusted_win_rate_ci
    forfeits = Counter[str]()
    for fault in faults:
        forfeits[fault.original_kind] += fault.count
    return Measure(result.games, rate, max(rate - low, high - rate), dict(forfeits))


def forfeits_in(measure: Measure) -> int:
    return sum(measure.faults.values())
