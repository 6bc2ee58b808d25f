"""The places where a course joins a run. `course/joins.py` has what it does there."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.config.file import TournamentFile
from arena.entrants.discovery import Finder
from arena.entrants.field import Field
from arena.entrants.lineup import line_up
from arena.history.editions import Correction, LastEdition
from arena.history.view import RunView
from arena.stats.season import Season
from arena.store.models import Run
from arena.store.store import Store


class PageContents(NamedTuple):
    """This holds what a run's page shows."""

    view: RunView
    is_public: bool = False
    """Whether the page must tell nothing of anyone's code or id."""
    season: Season | None = None
    last_edition: LastEdition | None = None
    correction: Correction | None = None


class Joins:
    """These are the joins of a plain tournament, to which nothing is added."""

    def amend(self, file: TournamentFile) -> TournamentFile:
        """Return the file as it is to be played."""
        return file

    def field_of(self, file: TournamentFile, finder: Finder) -> Field:
        """Return the bots that play, and the files that did not load."""
        lineup = line_up(file, finder, least=file.settings.players)
        return Field(lineup.bots, lineup.not_loaded)

    def before_storing(self, run: Run, earlier: Sequence[Run], store: Store) -> Run:
        """Return the run as it is to be stored. `earlier` has the runs that it follows."""
        return run

    def before_playing(self, run: Run, store: Store) -> None:
        """Give any warnings, now that the run is stored."""

    def after_playing(self, run: Run, store: Store) -> None:
        """Store anything that follows from the finished run."""

    def remarks(self) -> list[str]:
        """Return lines for the summary under the standings."""
        return []

    def last_edition(self, run: Run, store: Store) -> LastEdition | None:
        """Return how the run differs from the edition before it, if it is an edition."""
        return None

    def page_contents(self, run: Run, store: Store) -> PageContents:
        """Return what the run's page shows."""
        return PageContents(RunView(store, run))
