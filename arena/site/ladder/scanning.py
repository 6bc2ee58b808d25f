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
    """The bots that are on the ladder now, and the settings under which they play."""

    settings: Settings
    """These are the file's settings, with the analysis and the isolation that can be had."""
    field: CourseField
    bots: dict[str, Entrant]
    """This maps each version on the ladder to its bot."""
    files: dict[str, str] = dataclasses.field(default_factory=dict)
    """This maps each person's folded id to the `own_hash` of their files."""


def ladder_version(bot: Entrant, settings: Settings) -> str:
    """Return the fingerprint of a bot and of the terms under which it plays.

    A ladder's match counts for as long as the versions of all its bots stay the same.
    """
    terms = replace(settings.terms, closed_book=bot.source.closed_book)
    return fingerprint(bot.key, bot.makeup(), *terms.on_a_ladder(settings.games, settings.analysis))


class FolderScan:
    """Copies the bots folder to a snapshot, and remembers which bots each submission has."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.unknown: dict[Source, Outline] = {}
        """The last `field` left these submissions out, since they have yet to be examined."""
        self._known: dict[Source, Found] = {}
        self._examined_under: object = None

    def learn(self, source: Source, found: Found, files: Snapshot) -> None:
        """Remember what examining a submission found.

        Its bots are copied from `files`, since a program has more files once it is built.
        """
        for bot in found:
            if isinstance(bot, Entrant):
                self.snapshot.take(files, bot.source.digest)
        self._known[source] = found
        self.unknown.pop(source, None)

    def field(self, file: TournamentFile) -> LadderField:
        """Return who is on the ladder. Raises `InputError` if the file's line-up cannot be had."""
        settings = file.settings
        if self._examined_under != (settings.limits, settings.isolation):
            self._examined_under = (settings.limits, settings.isolation)
            self._known = {}
        with (
            open_finder(settings, self.snapshot, self._known) as finder,
            earlier_runs(settings) as history,
        ):
            try:
                field = field_of(file, finder, history)
            finally:
                self.unknown = {
                    source: outline
                    for source, outline in finder.seen.items()
                    if source not in self._known
                }
            # Solving and compiling here saves each job from doing it again.
            analysis = settings.analysis and solution_for(settings.rules) is not None
            Worker(finder.launcher, analysis, None).warm_up(field.entrants, settings.players)
        if any(bot.person for bot in field.entrants):
            claim_folder(settings)
        self._forget_all_but(field.entrants, finder.seen.keys())
        settings = replace(settings, analysis=analysis, isolation=finder.launcher.hosting.isolation)
        if not analysis:
            settings = replace(settings, rank_by="win_rate")
        files = self._hashes_by_person(field.entrants)
        bots = {ladder_version(bot, settings): bot for bot in field.entrants}
        return LadderField(settings, field, bots, files)

    def _hashes_by_person(self, bots: Sequence[Entrant]) -> dict[str, str]:
        sources = {fold(bot.person): bot.source for bot in bots if bot.person}
        return {
            id_: own_hash(self.snapshot.manifest(source.written_digest), source.location)
            for id_, source in sources.items()
            if source.in_folder
        }

    def _forget_all_but(self, bots: Sequence[Entrant], seen: Collection[Source]) -> None:
        """Drop the listings and the files that neither these bots nor the seen submissions need."""
        self._known = {source: found for source, found in self._known.items() if source in seen}
        needed = [bot.source for bot in bots]
        for found in self._known.values():
            needed += [bot.source for bot in found if isinstance(bot, Entrant)]
        needed.extend(seen)
        self.snapshot.keep_only(source.digest for source in needed if source.in_folder)
