"""Who is on the ladder. Finding that out runs no bot, so none can hold it up."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from arena.api.finding import open_finder
from arena.config.file import TournamentFile
from arena.config.settings import Settings
from arena.course.field import CourseField, field_of
from arena.course.opening import earlier_runs
from arena.course.ownership import claim_folder
from arena.entrants.catalog import Found
from arena.entrants.copying import own_hash
from arena.entrants.folder import Outline
from arena.game.entrant import Entrant, Source
from arena.hosting.snapshot import Snapshot
from arena.solver.cache import solution_for
from arena.text import fingerprint, fold
from arena.tournament.worker import Worker


@dataclass(frozen=True)
class LadderField:
    settings: Settings
    """As they can be played."""
    field: CourseField
    bots: dict[str, Entrant]
    """By their versions on the ladder."""
    files: dict[str, str] = dataclasses.field(default_factory=dict)
    """By folded id, the `own_hash` of each person's."""


def ladder_version(bot: Entrant, settings: Settings) -> str:
    """A ladder's match counts for as long as the versions of all its bots stay the same."""
    terms = replace(settings.terms, closed_book=bot.source.closed_book)
    return fingerprint(bot.key, bot.makeup(), *terms.on_a_ladder(settings.games, settings.analysis))


class FolderScan:
    """Copies the bots folder to a snapshot, and remembers which bots each submission has."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.unknown: dict[Source, Outline] = {}
        """The submissions that the last `field` left out, since they have yet to be examined."""
        self._known: dict[Source, Found] = {}
        self._terms: object = None

    def learn(self, source: Source, found: Found, files: Snapshot) -> None:
        """What examining a submission found. A program that was built has more `files`."""
        for bot in (each for each in found if isinstance(each, Entrant)):
            self.snapshot.take(files, bot.source.digest)
        self._known[source] = found
        self.unknown.pop(source, None)

    def field(self, file: TournamentFile) -> LadderField:
        """Raises `InputError` if the file's line-up cannot be had."""
        settings = file.settings
        if self._terms != (settings.limits, settings.isolation):
            self._terms, self._known = (settings.limits, settings.isolation), {}
        with (
            open_finder(settings, self.snapshot, self._known) as finder,
            earlier_runs(settings) as history,
        ):
            try:
                field = field_of(file, finder, history)
            finally:
                self.unknown = {s: each for s, each in finder.seen.items() if s not in self._known}
            # What is solved and compiled here need not be in each job.
            analysis = settings.analysis and solution_for(settings.rules) is not None
            Worker(finder.launcher, analysis, None).warm_up(field.entrants, settings.players)
        if any(bot.person for bot in field.entrants):
            claim_folder(settings)
        self._forget_all_but(field.entrants, finder.seen.keys())
        settings = replace(settings, analysis=analysis, isolation=finder.launcher.hosting.isolation)
        settings = settings if analysis else replace(settings, rank_by="win_rate")
        sources = {fold(bot.person): bot.source for bot in field.entrants if bot.person}
        files = {
            id_: own_hash(self.snapshot.manifest(each.written_digest), each.location)
            for id_, each in sources.items()
            if each.in_folder
        }
        bots = {ladder_version(bot, settings): bot for bot in field.entrants}
        return LadderField(settings, field, bots, files)

    def _forget_all_but(self, bots: Sequence[Entrant], seen: Collection[Source]) -> None:
        self._known = {source: found for source, found in self._known.items() if source in seen}
        found = (each for listed in self._known.values() for each in listed)
        sources = [bot.source for bot in (*bots, *found) if isinstance(bot, Entrant)]
        self.snapshot.keep_only(each.digest for each in (*sources, *seen) if each.in_folder)
