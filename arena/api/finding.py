"""Opening a finder, with the launcher that runs the bots that it finds."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from arena.config.settings import Settings
from arena.entrants.catalog import Found
from arena.entrants.discovery import Finder
from arena.game.entrant import Source
from arena.hosting.isolator import Isolator
from arena.hosting.launchers import open_launcher
from arena.hosting.snapshot import Snapshot


@contextmanager
def open_finder(
    settings: Settings,
    snapshot: Snapshot | None = None,
    known: Mapping[Source, Found] | None = None,
) -> Iterator[Finder]:
    """Yield a finder of bots, whose launcher stays open until the block ends.

    The bots' files are copied to `snapshot`, or else to one that is removed afterwards.
    """
    finder_class = Finder
    if settings.course.is_used:
        from arena.course.finder import CourseFinder

        finder_class = CourseFinder
    secret_paths = settings.hidden_paths
    if settings.bots_dir:
        secret_paths.append(settings.bots_dir)
    with (
        open_launcher(
            settings.rules, settings.limits, settings.isolation, secret_paths, snapshot
        ) as launcher,
        closing(Isolator(launcher, settings.isolation_is_chosen)) as isolator,
    ):
        yield finder_class(settings, isolator, known)
