"""Learning which bots there are. Only with isolation `none` do we import a submission ourselves."""

import pkgutil
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from arena import strategies
from arena.catalog import versions
from arena.catalog.catalog import Catalog, Found
from arena.catalog.copying import Copier, Unreadable
from arena.catalog.folder import MANIFEST, Contents, Names, NotLoaded, named_by, sort_folder
from arena.catalog.people import People, importing_lock
from arena.catalog.programs import program_of
from arena.errors import InputError
from arena.game.faults import KILLED, Fault
from arena.hosting.entrant import BotInfo, Entrant, Source
from arena.hosting.failures import BotProcessFailed
from arena.hosting.inside.loading import describe, is_bot
from arena.hosting.launchers import Launcher
from arena.plugins.manager import Plugins

_AT_ONCE = 8


@dataclass(frozen=True)
class Finder:
    """Finds bots, and copies their files into the launcher's snapshot."""

    launcher: Launcher
    folder: Path | None
    name_by: str
    hidden: Collection[Path]
    """No bot gets these, even if they lie in the bots folder."""
    workers: int
    mentions: str | None = None
    """See `Copier`."""
    people: People = field(default_factory=People)
    stored_version: Callable[[str], Entrant] | None = None
    """Finds such as `MyBot@week-2`."""
    examine: Callable[[Source, Names], Found] | None = None
    """Takes the place of running a submission to learn its bots."""

    @cached_property
    def catalog(self) -> Catalog:
        """The bots folder, the built-in bots and the plugins' bots."""
        found = _installed_bots()
        if self.folder:
            contents = sort_folder(self.folder.resolve(), self._hidden)
            found += contents.strays + self._discover(contents, None)
        return Catalog.of(found, self.name_by, self.people)

    def in_file(self, path: Path) -> Found:
        """The bots of one submission, by its absolute path.

        Outside the bots folder, as in Downloads, it gets only the neighbours that it names.
        """
        folder = path.parent.resolve()
        contents = sort_folder(folder, self._hidden)
        if not (self.folder and folder == self.folder.resolve()):
            contents.shared = named_by(path, contents.shared)
        found = self._discover(contents, only=folder / path.name)
        return [each for each in found if isinstance(each, Entrant) or each.file == path.name]

    def in_place_of(self, path: Path) -> Found:
        """The bots that a submission would give if it were moved to the bots folder."""
        contents = sort_folder(self.folder.resolve(), self._hidden) if self.folder else Contents()
        found = self._discover(contents, only=path)
        return [each for each in found if isinstance(each, Entrant) or each.file == path.name]

    @property
    def _hidden(self) -> set[Path]:
        return {path.resolve() for path in self.hidden}

    def _discover(self, contents: Contents, only: Path | None) -> Found:
        copier = Copier(self.launcher, self._hidden, self.mentions)
        failed: Found = []
        names: dict[Source, Names] = {}
        submissions = [only] if only else contents.submissions
        wanted = set(submissions)
        with importing_lock(self.folder):
            for path in [*contents.shared, *submissions]:
                try:
                    copier.copy(path)
                    if path in wanted:
                        names[copier.source_of(path, contents)] = copier.names_in(path)
                except Unreadable as error:
                    failed.append(NotLoaded(path.name, str(error)))
                    contents.shared = [each for each in contents.shared if each != path]
        with ThreadPoolExecutor(min(self.workers, _AT_ONCE)) as pool:
            each_of = map if self.launcher.in_this_process else pool.map
            try:
                listings = list(
                    each_of(self.examine or partial(examine, self.launcher), names, names.values())
                )
            except BaseException:
                self.launcher.stopped.set()
                pool.shutdown(cancel_futures=True)
                raise
        return failed + [each for found in listings for each in found]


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
        source = replace(source, digest=versions.fingerprint(*map(versions.package_of, modules)))
    return entrant_of(source, describe(bot))


def entrant_of(source: Source, info: BotInfo) -> Entrant:
    """A bot under its own name, with no parameters."""
    return Entrant(info.name.strip(), source, info)


def _installed_bots() -> Found:
    plugins = Plugins()
    found: Found = [NotLoaded(f"plugin {name}", error) for name, error in plugins.broken.items()]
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
                found.append(NotLoaded(f"plugin {plugins.origin(bot)}", str(error)))
    return found


def examine(launcher: Launcher, source: Source, names: Names, tries: int = 2) -> Found:
    """Run a submission, or read its `bot.yaml`, to learn its bots."""
    snapshot, (imports, classes) = launcher.hosting.snapshot, names
    try:
        if f"{source.location}/{MANIFEST}" in snapshot.manifest(source.digest):
            program = program_of(source, launcher)
            launcher.check_command(program.source)
            return [program]
        return [entrant_of(source, info) for info in launcher.describe(source, "numpy" in imports)]
    except InputError as error:
        return [NotLoaded(source.location, str(error))]
    except BotProcessFailed as failure:
        fault = failure.fault
        if fault.kind == KILLED and tries > 1:
            return examine(launcher, source, names, tries - 1)
        elsewhere = f"{fault.file}, " if fault.file != source.location else ""
        where = f"{elsewhere}line {fault.line}: " if fault.line else ""
        cause = where + fault.message + _advice(fault)
        return [NotLoaded(source.location, cause, fault.traceback, (*classes,))]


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
