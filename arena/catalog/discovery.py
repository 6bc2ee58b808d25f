"""Learning which bots a folder holds. Only with isolation `none` do we import them ourselves."""

import os
import shlex
import shutil
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from arena.catalog.folder import MANIFEST, Contents, named_by, sort_folder
from arena.errors import InputError
from arena.hosting.entrant import BAD_NAME, Entrant, NotLoaded, Source, is_name
from arena.hosting.faults import PROTOCOL, Breakdown, Fault
from arena.hosting.inside.loading import Workspace, describe
from arena.hosting.launchers import Host
from arena.hosting.seats.local import loading_here
from arena.hosting.seats.python import give_order
from arena.hosting.snapshot import Snapshots, Unreadable
from arena.parsing import read_yaml

Found = list[Entrant | NotLoaded]


def discover(host: Host, folder: Path, hidden: Collection[Path] = ()) -> Found:
    """Snapshot the bots folder and list its bots."""
    folder, hidden = folder.resolve(), {path.resolve() for path in hidden}
    contents = sort_folder(folder, hidden)
    return [
        *contents.strays,
        *_list(host, Snapshots(host, folder, hidden), contents, contents.submissions),
    ]


def discover_one(host: Host, path: Path, hidden: Collection[Path], in_bots_folder: bool) -> Found:
    """The bots of one submission.

    Elsewhere than in the bots folder, as in Downloads, it gets only the neighbours that it names.
    """
    folder, hidden = path.parent.resolve(), {path.resolve() for path in hidden}
    contents = sort_folder(folder, hidden)
    if not in_bots_folder:
        contents.shared = named_by(path, contents.shared)
    found = _list(host, Snapshots(host, folder, hidden), contents, [folder / path.name])
    return [each for each in found if isinstance(each, Entrant) or each.file == path.name]


def _list(host: Host, snapshots: Snapshots, contents: Contents, submissions: list[Path]) -> Found:
    failed: Found = []
    shared: list[Path] = []
    sources, wanted = {}, set(submissions)
    for path in [*contents.shared, *submissions]:
        try:
            snapshots.copy(path)
            if path in wanted:
                source = Source(
                    "file", path.name, snapshots.take(path, shared, contents.submissions)
                )
                sources[source] = tuple(sorted(snapshots.names_in(path)[1]))
            else:
                shared.append(path)
        except Unreadable as error:
            failed.append(NotLoaded(path.name, str(error)))
    pool = ThreadPoolExecutor(host.workers)
    try:
        each_of = map if host.workers == 1 else pool.map
        listings = each_of(partial(_examine, host), sources, sources.values())
        return failed + [each for found in listings for each in found]
    finally:
        host.dismiss(pool)


def entrant_from(source: Source, facts: dict[str, Any]) -> Entrant:
    """From what `describe` said, which a bot may have tampered with."""
    name = facts["own_name"]
    if not is_name(name):
        raise ValueError(BAD_NAME)
    return Entrant(
        name=name.strip(),
        source=source,
        own_name=name,
        description=str(facts["description"])[:1000],
        takes={str(key): str(kind) for key, kind in facts["takes"].items()},
        required=tuple(map(str, facts["required"])),
        batched=bool(facts["batched"]),
        preload_numpy=bool(facts["preload_numpy"]),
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
        with loading_here(workspace):
            return [entrant_from(source, describe(bot)) for bot in workspace.bots()]
    channel = host.start(source)
    try:
        notes = give_order(host, channel, source, None)
        bots = [entrant_from(source, facts) for facts in notes["bots"]]
        return [
            replace(bot, preload_numpy=bot.preload_numpy or bool(notes["numpy"])) for bot in bots
        ]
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
        takes={"*": ""},
        batched=True,
    )


def _split(command: str) -> list[str]:
    return shlex.split(command, posix=os.name == "posix")
