"""This module learns which bots there are.

Only with isolation `none` is a submission imported in Arena's own process.
"""

import pkgutil
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from arena import strategies
from arena.config.file import TournamentFile
from arena.config.parsing import Value
from arena.config.settings import Settings
from arena.entrants import fingerprints
from arena.entrants.catalog import Catalog, Found, catalog_of
from arena.entrants.copying import Copier, Unreadable, within_size
from arena.entrants.folder import MANIFEST, STILL_LOADING, Contents, NotLoaded, Outline, sort_folder
from arena.entrants.handed_in import holds_handed_in, is_handed_in
from arena.entrants.needed_files import brought_along
from arena.entrants.programs import program_of
from arena.entrants.size import TooLarge
from arena.errors import InputError
from arena.files import shown
from arena.game.entrant import BotInfo, Entrant, Source
from arena.game.faults import KILLED, Fault
from arena.hosting.failures import BotProcessFailed
from arena.hosting.inside.loading import describe, is_bot
from arena.hosting.inside.notebook_marks import CELL_NAME, SKIP_MARK
from arena.hosting.isolator import Isolator
from arena.hosting.launchers import Launcher
from arena.hosting.snapshot import Manifest
from arena.plugins.manager import Plugins
from arena.text import fingerprint

INCOMPLETE_TOP = "This entry needs both `top:` and `of:`, as in {top: 8, of: cup.yaml}."
_MOST_LOADED_AT_ONCE = 8


class Finder:
    """A finder finds bots, and copies their files into the launcher's snapshot."""

    def __init__(
        self, settings: Settings, isolator: Isolator, known: Mapping[Source, Found] | None
    ) -> None:
        """Make a finder for the bots of a tournament with these settings.

        `known` has the bots of the sources that have been loaded elsewhere. If it is given, the
        finder runs no submission, and reports any other source as still loading.
        """
        self.settings = settings
        self.seen: dict[Source, Outline] = {}
        """These are the submissions that it has copied."""
        self.copied: dict[str, Manifest] = {}
        """This has the own files of each submission in the bots folder, by its name there."""
        self._isolator = isolator
        self._known = known
        self._folder = settings.bots_dir.resolve() if settings.bots_dir else None
        self._hidden = {path.resolve() for path in settings.hidden_paths}
        self._loaded: dict[Source, Found] = {}
        self._is_named_by_the_file = False
        self._is_passed_over: Callable[[str], bool] = lambda name: False

    def passing_over(self, is_passed_over: Callable[[str], bool]) -> Self:
        """Return a finder whose catalog leaves out some submissions, and never runs them.

        `is_passed_over` says which, given a submission's name in the bots folder.
        """
        finder = type(self)(self.settings, self._isolator, self._known)
        finder._is_passed_over = is_passed_over
        return finder

    @contextmanager
    def named_by_the_file(self) -> Iterator[None]:
        """Treat the bots that are found in this block as ones that the tournament file names.

        In a course, such a bot from outside the bots folder is the organiser's own, so
        `closed_book` and `size_kb` do not hold for it.
        """
        self._is_named_by_the_file = True
        try:
            yield
        finally:
            self._is_named_by_the_file = False

    def anew(self) -> Self:
        """Return a finder that looks at the files again, but runs only those that have changed."""
        finder = type(self)(self.settings, self._isolator, self._known)
        for source in self.seen:
            if source in self._loaded:
                finder._loaded[source] = self._loaded[source]
        return finder

    @property
    def launcher(self) -> Launcher:
        """Return a launcher that may run all the bots that have been found so far."""
        return self._isolator.launcher

    def admit(self, source: Source) -> None:
        """Prepare the launcher to run a source that was found elsewhere, such as in the store.

        Other people's code gets a sandbox, unless someone has chosen the isolation.
        """
        if source.handed_in:
            self._isolator.expect_handed_in(source.location)

    @cached_property
    def catalog(self) -> Catalog:
        """Find the bots of the bots folder, the built-in bots and the plugins' bots."""
        return self._named(self._found, self.settings.name_by)

    @cached_property
    def _found(self) -> Found:
        """Return the catalog's bots and failures, before the bots have been given their names."""
        found = _installed_bots()
        if self._folder:
            with self._reading_the_folder():
                contents = sort_folder(self._folder, self._hidden)
            contents.submissions = [
                path for path in contents.submissions if not self._is_passed_over(path.name)
            ]
            found += contents.strays
            found += self._discover(contents, None, holds_handed_in(self.settings))
        return found

    def stand_in(self, failure: NotLoaded, earlier: Entrant, origin: str) -> None:
        """Put an earlier version in the catalog for a submission that does not load.

        Its files must be in the snapshot. It is loaded again on today's terms, and is not entered
        if that fails. `origin` names the edition or the run that it is from.
        """
        found = self._load_again(earlier)
        again = self._named(found, self.settings.name_by)
        if again.not_loaded:
            why = again.not_loaded[0].error
            error = f"{failure.error}. Its version from {origin} cannot stand in: {why}"
            found = [replace(failure, error=error)]
        else:
            found = [replace(bot, stand_in=True) for bot in found if isinstance(bot, Entrant)]
            found.append(replace(failure, stand_in=origin))
        self._found = [thing for thing in self._found if _file_of(thing) != failure.file] + found
        self.catalog = self._named(self._found, self.settings.name_by)

    def _load_again(self, earlier: Entrant) -> Found:
        """Load a stored submission as if it lay in the bots folder today."""
        assert self._folder
        location = earlier.source.location
        is_held = self._is_held_to_the_terms(self._folder / location)
        closed_book = is_held and self.settings.closed_book
        if earlier.source.unbuilt_digest:  # The store has only what the program's build made.
            source = replace(earlier.source, closed_book=closed_book)
            return [entrant_of(source, earlier.info)]
        source = replace(earlier.source, kind="file", command=())
        size_kb = self.settings.limits.size_kb
        try:
            if is_held and size_kb:
                source = within_size(self.launcher.hosting.snapshot, source, size_kb, False)
        except TooLarge as error:
            return [NotLoaded(location, str(error), kilobytes=error.kilobytes)]
        handed_in = earlier.source.handed_in or holds_handed_in(self.settings)
        source = replace(source, closed_book=closed_book, handed_in=handed_in)
        imports = {"numpy"} if earlier.info.preload_numpy else set()
        self.seen[source] = Outline(imports, set(), set())
        return self._examine_all({source: self.seen[source]})[0]

    def in_file(self, path: Path, name_by: str = "class", origin: Path | None = None) -> Catalog:
        """Find the bots of one submission, by its absolute path. It may be a copy of `origin`."""
        path = path.parent.resolve() / path.name
        is_in_folder = path.parent == self._folder
        if is_in_folder:
            contents = sort_folder(path.parent, self._hidden)
            handed_in = holds_handed_in(self.settings)
        else:
            contents = Contents(path.parent, shared=brought_along(path))
            handed_in = self.settings.expects_handed_in or is_handed_in(origin or path)
        if handed_in:
            self._isolator.expect_handed_in(str(shown(origin or path)))
        found = self._discover(contents, path, handed_in)
        if is_in_folder:
            return self._named(found, name_by)
        return catalog_of(found, name_by)

    def in_place_of(self, path: Path) -> Found:
        """Load the upload at `path`, and return its bots or the reason why it gives none.

        It is loaded as if it lay in the bots folder: as other people's code, and with that folder's
        shared helpers and data.
        """
        contents = Contents(path.parent)
        if self._folder:
            contents = sort_folder(self._folder, self._hidden)
        return self._discover(contents, path, handed_in=True)

    def finalists(self, entry: Value, file: TournamentFile) -> list[Entrant]:
        """Refuse an entry such as `{top: 8}`. A course's finder returns its bots instead.

        A file with a whole `{top: 8, of: FILE}` gets a course's finder, so here the entry lacks its
        `of`.
        """
        raise entry.mistake(INCOMPLETE_TOP)

    def _named(self, found: Found, name_by: str) -> Catalog:
        """Make a catalog of what was found in the bots folder."""
        return catalog_of(found, name_by)

    def _reading_the_folder(self) -> AbstractContextManager[None]:
        """Return the context within which the bots folder is listed and copied."""
        return nullcontext()

    def _is_held_to_the_terms(self, path: Path) -> bool:
        """Whether `closed_book` and `size_kb` hold for the submission at this path."""
        return True

    def _discover(self, contents: Contents, only: Path | None, handed_in: bool) -> Found:
        """Copy and load a folder's submissions, or `only` one, and return the bots and failures.

        `handed_in` says whether they are other people's code.
        """
        submissions = [only] if only else contents.submissions
        if handed_in and submissions:
            self._isolator.expect_handed_in(only.name if only else "What is in the bots folder")
        copier = Copier(self.launcher, self._hidden)
        sources: dict[Source, Outline] = {}
        found: Found = []
        with self._reading_the_folder():
            unreadable = _drop_unreadable_shared_files(contents, copier)
            if not only:
                found += unreadable
            for path in submissions:
                try:
                    source = self._copy(path, contents, copier)
                    outline = copier.outline(path, path.parent)
                    sources[replace(source, handed_in=handed_in)] = outline
                except Unreadable as error:
                    found.append(NotLoaded(path.name, str(error)))
                except TooLarge as error:
                    found.append(NotLoaded(path.name, str(error), kilobytes=error.kilobytes))
        self.seen |= sources
        for bots in self._examine_all(sources):
            found += bots
        return found

    def _copy(self, path: Path, contents: Contents, copier: Copier) -> Source:
        """Copy one submission into the snapshot. Raises `Unreadable` or `TooLarge`."""
        source = copier.source_of(path, contents)
        if path.parent == self._folder:
            self.copied[path.name] = copier.copy(path, path.parent)
        if not self._is_held_to_the_terms(path):
            return source
        if size_kb := self.settings.limits.size_kb:
            with_shared = contents.folder != self._folder
            source = within_size(self.launcher.hosting.snapshot, source, size_kb, with_shared)
        return replace(source, closed_book=self.settings.closed_book)

    def _examine_all(self, sources: dict[Source, Outline]) -> list[Found]:
        """Learn the bots of each source, several sources at a time."""
        if self._known is not None:
            return [
                self._known.get(source, [NotLoaded(source.location, STILL_LOADING)])
                for source in sources
            ]
        with ThreadPoolExecutor(min(self.settings.worker_count, _MOST_LOADED_AT_ONCE)) as pool:
            map_over = map if self.launcher.in_this_process else pool.map
            try:
                return list(map_over(self._examine, sources, sources.values()))
            except BaseException:
                self.launcher.stopped.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _examine(self, source: Source, outline: Outline) -> Found:
        """Load a source, and return its bots or the reason why it gives none.

        The bots are remembered, but a failure is tried again next time.
        """
        found = self._loaded.get(source) or examine(self.launcher, source, outline)
        if all(isinstance(bot, Entrant) for bot in found):
            self._loaded[source] = found
        return found


def _file_of(thing: Entrant | NotLoaded) -> str:
    """Return the name in the bots folder that a bot or a failure comes from."""
    return thing.source.location if isinstance(thing, Entrant) else thing.file


def _drop_unreadable_shared_files(contents: Contents, copier: Copier) -> list[NotLoaded]:
    """Take the helpers and data that cannot be copied out of `contents`, and say why for each."""
    failures = []
    for path in list(contents.shared):
        try:
            copier.copy(path, contents.folder)
        except Unreadable as error:
            failures.append(NotLoaded(path.name, str(error)))
            contents.shared.remove(path)
    return failures


def installed_bot(bot: Any, plugin: str = "") -> Entrant:
    """Make an entrant of a built-in bot's class, or of a plugin's.

    The bot's process imports the class by name if it can, and otherwise asks the plugin's hook.
    """
    reference = f"{bot.__module__}:{bot.__qualname__}"
    try:
        importable = pkgutil.resolve_name(reference) is bot
    except (ImportError, AttributeError, ValueError):
        importable = False
    source = Source("module", reference if importable else plugin)
    if not source.built_in:
        modules = sorted({bot.__module__, source.location.split(":")[0]})
        source = replace(source, digest=fingerprint(*map(fingerprints.package_of, modules)))
    return entrant_of(source, describe(bot))


def entrant_of(source: Source, info: BotInfo) -> Entrant:
    """Make an entrant that has the bot's own name and no parameters."""
    return Entrant(info.name.strip(), source, info)


def _installed_bots() -> Found:
    """List the built-in bots and the plugins' bots, and the failures of any plugins."""
    plugins = Plugins()
    found: Found = [_plugin_failure(name, error) for name, error in plugins.broken.items()]
    built_in = [getattr(strategies, name) for name in strategies.__all__]
    for answer in plugins.collect("arena_bots", built_in):
        bots = answer if isinstance(answer, Collection) else [answer]
        for bot in bots:
            try:
                if not is_bot(bot):
                    raise ValueError(
                        f"arena_bots must return Bot classes that can play, not {bot!r}"
                    )
                found.append(installed_bot(bot, plugins.origin(bot)))
            except ValueError as error:
                found.append(_plugin_failure(plugins.origin(bot), str(error)))
    return found


def _plugin_failure(name: str, error: str) -> NotLoaded:
    return NotLoaded(f"plugin {name}", error, is_plugin=True)


def examine(launcher: Launcher, source: Source, outline: Outline, tries: int = 2) -> Found:
    """Run a submission or read its `bot.yaml`, and return its bots or why it gives none.

    A submission whose process is killed is run again, up to `tries` times in all.
    """
    snapshot = launcher.hosting.snapshot
    try:
        if f"{source.location}/{MANIFEST}" in snapshot.manifest(source.digest):
            launcher.check_programs()
            program = program_of(source, launcher)
            launcher.check_command(program.source)
            return [program]
        uses_numpy = "numpy" in outline.imports
        return [entrant_of(source, info) for info in launcher.describe(source, uses_numpy)]
    except InputError as error:
        return [NotLoaded(source.location, str(error))]
    except BotProcessFailed as failure:
        if failure.fault.kind == KILLED and tries > 1:
            return examine(launcher, source, outline, tries - 1)
        return [_load_failure(source, outline, failure)]


def _load_failure(source: Source, outline: Outline, failure: BotProcessFailed) -> NotLoaded:
    """Say where a submission failed as it was loaded, why, and what to do about it."""
    fault = failure.fault
    if not fault.line:
        where = ""
    elif fault.file == source.location:
        where = f"line {fault.line}: "
    else:
        where = f"{fault.file}, line {fault.line}: "
    error = where + fault.message
    if advice := _advice(fault, source):
        error += f". {advice}"
    return NotLoaded(
        file=source.location,
        error=error,
        traceback=fault.traceback,
        names=tuple(outline.classes),
        fault=fault,
        log=failure.log,
        advice_to_its_author=_how_an_author_skips(fault) or _how_to_do_without_input(fault),
    )


def _failed_cell(fault: Fault) -> tuple[str, str] | None:
    """Find the notebook and the number of the cell that failed, if a cell did.

    That is the cell that was running, though it may have called a function of another cell.
    """
    cells = re.findall(rf'{CELL_NAME}", line \d+(?:, in <module>)?$', fault.traceback, re.M)
    return cells[-1] if cells else None


def _how_an_author_skips(fault: Fault) -> str:
    """Tell an author how to leave out the notebook cell that failed, or return "" if none did."""
    cell = _failed_cell(fault)
    return f"To leave cell {cell[1]} out, make `{SKIP_MARK}` its first line" if cell else ""


def _how_to_do_without_input(fault: Fault) -> str:
    """Advise an author whose code called `input()` as it loaded. Return "" for any other fault."""
    if fault.error == "EOFError" and "reading a line" in fault.message:
        return (
            "It calls input() as soon as it is loaded, and in a tournament nobody is there to "
            'type. Remove the call, or indent it under `if __name__ == "__main__":`'
        )
    return ""


def _advice(fault: Fault, source: Source) -> str:
    """Say what to do about one of the commonest failures, or return "" for any other."""
    if cell := _failed_cell(fault):
        flag = f"--skip {shlex.quote(f'{source.location}={cell[0]}:{cell[1]}')}"
        return f"{_how_an_author_skips(fault)}. The organiser can instead import it with {flag}"
    if fault.error == "ModuleNotFoundError":
        return (
            "That library is not installed where the tournament runs, and no file of that name "
            "was handed in. Hand the file in too, do without it, or ask the organiser to install it"
        )
    return _how_to_do_without_input(fault)
