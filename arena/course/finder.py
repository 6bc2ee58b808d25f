"""This module finds the bots in a folder that people hand in to."""

from contextlib import AbstractContextManager
from pathlib import Path

from arena.config.course.hand_ins.changing import unchanging
from arena.config.course.hand_ins.code import code_in_manifest
from arena.config.file import TournamentFile
from arena.config.marks import is_a_clubs
from arena.config.parsing import Value
from arena.course.catalog import course_catalog_of
from arena.course.finalists import finalists
from arena.entrants.catalog import Catalog, Found
from arena.entrants.discovery import Finder
from arena.game.entrant import Entrant


class CourseFinder(Finder):
    """This finder knows who owns each submission, and reads the folder while nobody changes it."""

    def finalists(self, entry: Value, file: TournamentFile) -> list[Entrant]:
        return finalists(entry, file, self.catalog)

    def _named(self, found: Found, name_by: str) -> Catalog:
        """Make a catalog of what was found, in which each person's bot has that person's name."""
        return course_catalog_of(found, name_by, self.settings.course.people)

    def _reading_the_folder(self) -> AbstractContextManager[None]:
        """Return a context in which no import or upload can change the bots folder."""
        return unchanging(self._folder)

    def _is_held_to_the_terms(self, path: Path) -> bool:
        """Whether `closed_book` and `size_kb` hold for the submission at this path.

        Where there are people, they do not hold for the organiser's own bots. In a club's folder,
        every file is a member's.
        """
        people = self.settings.course.people
        if people.roster is None and not people.imported:
            return True
        if path.parent == self._folder:
            return people.is_entry(path.name) or is_a_clubs(self._folder)
        return not self._is_named_by_the_file


def copied_code_hash(finder: Finder, location: str) -> str:
    """Return the `code_hash` of what a finder has copied from the bots folder under this name."""
    files = finder.copied.get(location)
    return "" if files is None else code_in_manifest(files, location)
