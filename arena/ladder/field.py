"""Who is on the ladder. Finding that out runs no bot, so none can hold it up."""

from dataclasses import dataclass, replace

from arena.catalog.catalog import Found
from arena.catalog.folder import Names, NotLoaded
from arena.catalog.versions import fingerprint
from arena.config.attendance import why_absent, without_disqualified
from arena.config.file import TournamentFile
from arena.config.lineup import line_up
from arena.config.spec import Settings, open_finder
from arena.config.stored import earlier_runs
from arena.game.rules import options_to_hash
from arena.hosting.entrant import Entrant, Source
from arena.hosting.snapshot import Snapshot
from arena.report.summary import not_loaded_lines
from arena.solver.cache import solution_for
from arena.text import fold
from arena.tournament.worker import Worker


@dataclass(frozen=True)
class Field:
    settings: Settings
    bots: dict[str, Entrant]
    """By version."""
    absent: dict[str, str]
    """By folded id, why a person does not play."""
    disqualified: list[str]
    notes: list[str]
    """For the organiser: what was left out, and why."""


def version_of(bot: Entrant, settings: Settings) -> str:
    """A ladder's match counts for as long as the versions of all its bots stay the same."""
    terms = options_to_hash(settings.rules), settings.players, settings.games, settings.analysis
    return fingerprint(bot.key, bot.identity, terms, settings.limits, settings.isolation.value)


class FolderScan:
    """Copies the bots folder to a snapshot, and remembers which bots each submission has."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.unknown: dict[Source, Names] = {}
        """The submissions that the last `field` left out, since they have yet to be examined."""
        self._known: dict[Source, Found] = {}
        self._seen: set[Source] = set()
        self._terms: object = None

    def learn(self, source: Source, found: Found, files: Snapshot) -> None:
        """What examining a submission found. A program that was built has more `files`."""
        for bot in (each for each in found if isinstance(each, Entrant)):
            self.snapshot.take(files, bot.source.digest)
        self._known[source] = found
        self.unknown.pop(source, None)

    def field(self, file: TournamentFile) -> Field:
        """Raises `InputError` if the file's line-up cannot be had."""
        settings = file.settings
        if self._terms != (settings.limits, settings.isolation):
            self._terms, self._known = (settings.limits, settings.isolation), {}
        self.unknown, self._seen = {}, set()
        with (
            open_finder(settings, file.mentions, self.snapshot) as finder,
            earlier_runs(settings) as history,
        ):
            finder = replace(finder, examine=self._look_up)
            entered, _ = without_disqualified(file, line_up(file, finder), finder.catalog, history)
            absent = why_absent(entered, finder.catalog, history)
            # What is solved and compiled here need not be in each job.
            analysis = settings.analysis and solution_for(settings.rules) is not None
            Worker(finder.launcher, analysis, None).warm_up(entered.bots, settings.players)
            disqualified = list(history.out.values())
        self._forget_all_but(entered.bots)
        settings = replace(settings, analysis=analysis)
        settings = settings if analysis else replace(settings, rank_by="win_rate")
        bots = {version_of(bot, settings): bot for bot in entered.bots}
        absent = {fold(id_): why for id_, why in absent.items()}
        notes = not_loaded_lines(entered.not_loaded, settings.people)
        return Field(settings, bots, absent, disqualified, notes)

    def _look_up(self, source: Source, names: Names) -> Found:
        self._seen.add(source)
        if source not in self._known:
            self.unknown[source] = names
        return self._known.get(source, [NotLoaded(source.location, "it is still loading")])

    def _forget_all_but(self, bots: list[Entrant]) -> None:
        self._known = {source: self._known[source] for source in self._seen & self._known.keys()}
        found = (each for listed in self._known.values() for each in listed)
        sources = [bot.source for bot in (*bots, *found) if isinstance(bot, Entrant)]
        self.snapshot.keep_only(each.digest for each in (*sources, *self._seen) if each.in_folder)
