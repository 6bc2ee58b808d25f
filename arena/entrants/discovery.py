"""Learning which bots there are. Only with isolation `none` do we import a submission ourselves."""

import pkgutil
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from arena import strategies
from arena.config.hand_ins.changing import unchanging
from arena.config.hand_ins.code import code_in_manifest
from arena.config.people import People
from arena.config.settings import Settings
from arena.entrants import fingerprints
from arena.entrants.bringing import brought_along
from arena.entrants.catalog import Catalog, Found
from arena.entrants.copying import Copier, Unreadable, within_size
from arena.entrants.folder import MANIFEST, Contents, NotLoaded, Outline, sort_folder
from arena.entrants.handed_in import holds_handed_in, is_handed_in
from arena.entrants.programs import program_of
from arena.errors import InputError
from arena.files import shown
from arena.game.entrant import BotInfo, Entrant, Source
from arena.game.faults import KILLED, Fault
from arena.hosting.failures import BotProcessFailed
from arena.hosting.inside.loading import describe, is_bot
from arena.hosting.inside.notebook import CELL_NAME, SKIP_MARK
from arena.hosting.isolator import Isolator
from arena.hosting.launchers import Launcher, open_launcher
from arena.hosting.snapshot import Snapshot
from arena.plugins.manager import Plugins
from arena.text import fingerprint

_AT_ONCE = 8


class Finder:
    """Finds bots, and copies their files into the launcher's snapshot."""

    def __init__(
        self, settings: Settings, isolator: Isolator, known: Mapping[Source, Found] | None
    ) -> None:
        """With `known`, it runs no submission. Those that are not known are left out."""
        self.settings, self._isolator, self._known = settings, isolator, known
        self._folder = settings.bots_dir and settings.bots_dir.resolve()
        self._hidden = {path.resolve() for path in settings.hidden_paths}
        self.seen: dict[Source, Outline] = {}
        """The submissions that it has copied."""
        self.codes: dict[str, str] = {}
        """The `code_hash` of each submission that it has copied from the bots folder, by name."""
        self._loaded: dict[Source, Found] = {}
        self._takes_own, self._with_people = False, True

    def without_people(self) -> "Finder":
        """One whose catalog runs no person's entry."""
        finder = Finder(self.settings, self._isolator, self._known)
        finder._with_people = False
        return finder

    @contextmanager
    def named_by_the_file(self) -> Iterator[None]:
        """Where there are people, a file outside the bots folder is then the organiser's own."""
        self._takes_own = True
        try:
            yield
        finally:
            self._takes_own = False

    def anew(self) -> "Finder":
        """One that looks at the files again, but runs only the submissions that have changed."""
        finder = Finder(self.settings, self._isolator, self._known)
        finder._loaded = {each: self._loaded[each] for each in self.seen if each in self._loaded}
        return finder

    @property
    def launcher(self) -> Launcher:
        """One that may run all the bots that have been found so far."""
        return self._isolator.launcher

    def admit(self, source: Source) -> None:
        """For a source that this finder did not find, such as a stored one."""
        if source.handed_in:
            self._isolator.expect_handed_in(source.location)

    @cached_property
    def catalog(self) -> Catalog:
        """The bots folder, the built-in bots and the plugins' bots."""
        found = _installed_bots()
        if self._folder:
            with unchanging(self._folder):
                contents = sort_folder(self._folder, self._hidden)
            if not self._with_people:
                is_entry = self.settings.people.is_entry
                contents.submissions = [e for e in contents.submissions if not is_entry(e.name)]
            found += contents.strays + self._discover(
                contents, None, holds_handed_in(self.settings)
            )
        return Catalog.of(found, self.settings.name_by, self.settings.people)

    def in_file(self, path: Path, name_by: str = "class", origin: Path | None = None) -> Catalog:
        """The bots of one submission, by its absolute path. It may be a copy of `origin`."""
        path = path.parent.resolve() / path.name
        if path.parent == self._folder:
            contents, people = sort_folder(path.parent, self._hidden), self.settings.people
            handed_in = holds_handed_in(self.settings)
        else:
            contents, people = Contents(path.parent, shared=brought_along(path)), People()
            handed_in = self.settings.expects_handed_in or is_handed_in(origin or path)
        if handed_in:
            self._isolator.expect_handed_in(str(shown(origin or path)))
        return Catalog.of(self._discover(contents, path, handed_in), name_by, people)

    def in_place_of(self, path: Path) -> Found:
        """The bots that an upload would give if it were moved to the bots folder."""
        contents = (
            sort_folder(self._folder, self._hidden) if self._folder else Contents(path.parent)
        )
        return self._discover(contents, path, handed_in=True)

    def _discover(self, contents: Contents, only: Path | None, handed_in: bool) -> Found:
        submissions = [only] if only else contents.submissions
        if handed_in and submissions:
            self._isolator.expect_handed_in(only.name if only else "What is in the bots folder")
        copier, failed = Copier(self.launcher, self._hidden), list[NotLoaded]()
        sources: dict[Source, Outline] = {}
        with unchanging(self._folder):
            for path in list(contents.shared):
                try:
                    copier.copy(path, contents.folder)
                except Unreadable as error:
                    failed += [] if only else [NotLoaded(path.name, str(error))]
                    contents.shared.remove(path)
            for path in submissions:
                try:
                    source = replace(copier.source_of(path, contents), handed_in=handed_in)
                    if path.parent == self._folder:
                        own = copier.copy(path, path.parent)
                        self.codes[path.name] = code_in_manifest(own, path.name)
                    if self._is_submission(path):
                        source = self._as_submission(
                            source, with_shared=contents.folder != self._folder
                        )
                    sources[source] = copier.outline(path, path.parent)
                except Unreadable as error:
                    failed.append(NotLoaded(path.name, str(error)))
        self.seen |= sources
        return [*failed, *(each for found in self._examine_all(sources) for each in found)]

    def _is_submission(self, path: Path) -> bool:
        """Where there are no people, as on a student's machine, everything is."""
        people = self.settings.people
        if people.roster is None and not people.imported:
            return True
        return people.is_entry(path.name) if path.parent == self._folder else not self._takes_own

    def _as_submission(self, source: Source, with_shared: bool) -> Source:
        """Hold it to `closed_book` and `size_kb`. Raises `Unreadable` if it is too large."""
        size_kb = self.settings.limits.size_kb
        if size_kb:
            source = within_size(self.launcher.hosting.snapshot, source, size_kb, with_shared)
        return replace(source, closed_book=self.settings.closed_book)

    def _examine_all(self, sources: dict[Source, Outline]) -> list[Found]:
        if self._known is not None:
            return [
                self._known.get(each, [NotLoaded(each.location, "it is still loading")])
                for each in sources
            ]
        with ThreadPoolExecutor(min(self.settings.worker_count, _AT_ONCE)) as pool:
            each_of = map if self.launcher.in_this_process else pool.map
            try:
                return list(each_of(self._examine, sources, sources.values()))
            except BaseException:
                self.launcher.stopped.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _examine(self, source: Source, outline: Outline) -> Found:
        found = self._loaded.get(source) or examine(self.launcher, source, outline)
        if all(isinstance(each, Entrant) for each in found):
            self._loaded[source] = found
        return found


@contextmanager
def open_finder(
    settings: Settings,
    snapshot: Snapshot | None = None,
    known: Mapping[Source, Found] | None = None,
) -> Iterator[Finder]:
    """The bots' files are copied to `snapshot`, or else to one that is removed afterwards."""
    secrets = [*settings.hidden_paths, *filter(None, [settings.bots_dir])]
    terms = settings.rules, settings.limits, settings.isolation
    with (
        open_launcher(*terms, secrets, snapshot) as launcher,
        closing(Isolator(launcher, settings.isolation_is_chosen)) as isolator,
    ):
        yield Finder(settings, isolator, known)


def installed_bot(bot: Any, plugin: str = "") -> Entrant:
    """A class that a bot's process can import by itself, or else through its plugin's hook."""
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
    """A bot under its own name, with no parameters."""
    return Entrant(info.name.strip(), source, info)


def _installed_bots() -> Found:
    plugins = Plugins()
    found: Found = [_of_plugin(name, error) for name, error in plugins.broken.items()]
    built_in = [getattr(strategies, name) for name in strategies.__all__]
    for answer in plugins.collect("arena_bots", built_in):
        for bot in answer if isinstance(answer, Collection) else [answer]:
            try:
                if not is_bot(bot):
                    raise ValueError(
                        f"arena_bots must return Bot classes that can play, not {bot!r}"
                    )
                found.append(installed_bot(bot, plugins.origin(bot)))
            except ValueError as error:
                found.append(_of_plugin(plugins.origin(bot), str(error)))
    return found


def _of_plugin(name: str, error: str) -> NotLoaded:
    return NotLoaded(f"plugin {name}", error, is_plugin=True)


def examine(launcher: Launcher, source: Source, outline: Outline, tries: int = 2) -> Found:
    """Run a submission, or read its `bot.yaml`, to learn its bots."""
    snapshot, (imports, classes, _) = launcher.hosting.snapshot, outline
    try:
        if f"{source.location}/{MANIFEST}" in snapshot.manifest(source.digest):
            launcher.check_programs()
            program = program_of(source, launcher)
            launcher.check_command(program.source)
            return [program]
        return [entrant_of(source, info) for info in launcher.describe(source, "numpy" in imports)]
    except InputError as error:
        return [NotLoaded(source.location, str(error))]
    except BotProcessFailed as failure:
        fault = failure.fault
        if fault.kind == KILLED and tries > 1:
            return examine(launcher, source, outline, tries - 1)
        elsewhere = f"{fault.file}, " if fault.file != source.location else ""
        where = f"{elsewhere}line {fault.line}: " if fault.line else ""
        cause = where + fault.message + (_how_to_skip(fault, source) or _advice(fault))
        return [
            NotLoaded(
                source.location, cause, fault.traceback, (*classes,), place=(fault.file, fault.line)
            )
        ]


def _how_to_skip(fault: Fault, source: Source) -> str:
    """For a notebook. The cell that was running may have called a function of another cell's."""
    cells = re.findall(rf'{CELL_NAME}", line \d+(?:, in <module>)?$', fault.traceback, re.M)
    if not cells:
        return ""
    notebook, number = cells[-1]
    return (
        f". To leave cell {number} out, make `{SKIP_MARK}` its first line. The organiser can "
        f"instead import it with --skip {shlex.quote(f'{source.location}={notebook}:{number}')}"
    )


def _advice(fault: Fault) -> str:
    """For the commonest failures, what to do about them."""
    if fault.error == "ModuleNotFoundError":
        return (
            ". That library is not installed where the tournament runs, and no file of that name "
            "was handed in. Hand the file in too, do without it, or ask the organiser to install it"
        )
    if fault.error == "EOFError" and "reading a line" in fault.message:
        return (
            ". It calls input() as soon as it is loaded, and in a tournament nobody is there to "
            'type. Remove the call, or indent it under `if __name__ == "__main__":`'
        )
    return ""
