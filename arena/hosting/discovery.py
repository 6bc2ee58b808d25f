"""Learning which bots a folder holds. Only with isolation `none` do we import them ourselves."""

import os
import shlex
import shutil
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.hosting.entrant import Entrant, NotLoaded, Source
from arena.hosting.faults import PROTOCOL, Breakdown, Fault
from arena.hosting.folder import MANIFEST, sort_folder
from arena.hosting.host import Host
from arena.hosting.inside.answering import loading_fault
from arena.hosting.inside.loading import Workspace, describe
from arena.hosting.seats import INTERRUPTIONS, give_order, running_here
from arena.hosting.snapshot import Snapshots, Unreadable
from arena.typed import read_yaml

Found = list[Entrant | NotLoaded]


def discover(host: Host, folder: Path, hidden: Collection[Path] = (), only: str = "") -> Found:
    """Snapshot the folder, or `only` one submission in it, and list the bots."""
    folder, hidden = folder.resolve(), {path.resolve() for path in hidden}
    contents, snapshots = sort_folder(folder, hidden), Snapshots(host, folder, hidden)
    failed: Found = [] if only else [*contents.strays]
    shared, sources = [], {}
    for path in contents.shared:
        try:
            snapshots.copy(path)
            shared.append(path)
        except Unreadable as error:
            failed += [] if only else [NotLoaded(path.name, str(error))]
    for path in [folder / only] if only else contents.submissions:
        try:
            digest = snapshots.take(path, shared, contents.submissions)
            sources[Source("file", path.name, digest)] = tuple(sorted(snapshots.names_in(path)[1]))
        except Unreadable as error:
            failed.append(NotLoaded(path.name, str(error)))

    def examine(source: Source) -> Found:
        return _examine(host, source, sources[source])

    if host.workers == 1:
        return failed + [each for source in sources for each in examine(source)]
    with ThreadPoolExecutor(host.workers) as pool:
        try:
            return failed + [each for found in pool.map(examine, sources) for each in found]
        except BaseException:
            host.stop()
            raise


def entrant_from(source: Source, facts: dict[str, Any]) -> Entrant:
    """From what `describe` said, which a bot may have tampered with."""
    name = facts["own_name"]
    if not isinstance(name, str) or not 0 < len(name.strip()) <= 200:
        raise ValueError("a bot's name must be text of 1 to 200 characters")
    return Entrant(
        name=name.strip(),
        source=source,
        own_name=name,
        description=str(facts["description"])[:1000],
        parameters={str(key): str(kind) for key, kind in facts["parameters"].items()},
        required=tuple(map(str, facts["required"])),
        batched=bool(facts["batched"]),
        heavy=bool(facts["heavy"]),
        needs_solution=bool(facts["needs_solution"]),
        is_base=bool(facts["is_base"]),
    )


def _examine(host: Host, source: Source, classes: tuple[str, ...]) -> Found:
    manifest = host.snapshot(source.digest) / source.location / MANIFEST
    try:
        if manifest.is_file():
            return [_program(source, manifest)]
        return [*_python_bots(host, source)]
    except InputError as error:
        return [NotLoaded(source.location, str(error))]
    except Breakdown as breakdown:
        fault = breakdown.fault
        elsewhere = f"{fault.file}, " if fault.file != source.location else ""
        where = f"{elsewhere}line {fault.line}: " if fault.line else ""
        return [NotLoaded(source.location, where + fault.message, fault.traceback, classes)]


def _python_bots(host: Host, source: Source) -> list[Entrant]:
    if host.isolation == "none":
        workspace = Workspace(source, host.folder_of(source))
        try:
            with running_here(workspace):
                return [entrant_from(source, describe(bot)) for bot in workspace.bots()]
        except INTERRUPTIONS:
            raise
        except BaseException as error:
            raise Breakdown(loading_fault(error, workspace.folder)) from None
    channel = host.start(source, occasion=(0, None))
    try:
        notes = give_order(host, channel, source, None)
        bots = [entrant_from(source, facts) for facts in notes["bots"]]
        return [replace(bot, heavy=bot.heavy or bool(notes["numpy"])) for bot in bots]
    except (ValueError, TypeError, KeyError, AttributeError):
        raise Breakdown(Fault(PROTOCOL, "it wrote rubbish to the referee's channel")) from None
    finally:
        channel.close()


def _program(source: Source, manifest: Path) -> Entrant:
    top = read_yaml(manifest, MANIFEST)
    keys = top.mapping(("name", "command", "description"))
    if "command" not in keys:
        raise top.mistake("There is no command, such as `command: node bot.js`.")
    written = keys["command"]
    try:
        words = [w.text() for w in written.items()] if written.is_list else _split(written.text())
    except InputError:
        raise
    except ValueError as error:
        raise written.mistake(f"The command cannot be read: {error}.") from None
    if not words:
        raise written.mistake("The command is empty.")
    if os.path.dirname(words[0]):  # noqa: PTH120 (Path would drop the ./ of ./bot.)
        program = shutil.which(manifest.parent / words[0])
    else:
        program = shutil.which(words[0])
    if not program:
        raise written.mistake(f"'{words[0]}' is not installed, or may not be run.")
    name = keys["name"].name() if "name" in keys else source.location
    return Entrant(
        name=name,
        source=replace(source, kind="program", command=tuple(words)),
        own_name=name,
        description=keys["description"].text()[:1000] if "description" in keys else "",
        parameters={"*": ""},
        batched=True,
    )


def _split(command: str) -> list[str]:
    return shlex.split(command, posix=os.name == "posix")
