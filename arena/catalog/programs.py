"""A submission with a `bot.yaml`: a program in any language."""

import os
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from arena.catalog.building import built
from arena.catalog.folder import MANIFEST
from arena.hosting.entrant import BotInfo, Entrant, Source
from arena.hosting.launchers import Launcher
from arena.parsing import Value, read_yaml


def program_of(source: Source, launcher: Launcher) -> Entrant:
    """It is built, if it needs that. Raises `InputError` or `BotProcessFailed`."""
    snapshot, source = launcher.hosting.snapshot, replace(source, kind="program")
    manifest = snapshot.manifest(source.digest)[f"{source.location}/{MANIFEST}"]
    top = read_yaml(snapshot.path(manifest), MANIFEST)
    keys = top.mapping(("name", "command", "build", "description"))
    if "command" not in keys:
        raise top.mistake("There is no command, such as `command: node bot.js`.")
    words = _words(keys["command"])
    if "build" in keys:
        steps = _words(keys["build"])
        if not keys["build"].is_list and {"&&", ";", "|", ">"} & set(steps):
            raise keys["build"].mistake("This is not given to a shell. Write sh -c '...' for one.")
        source = built(launcher, source, steps)
    files = snapshot.manifest(source.digest)
    own = files.get(Path(os.path.normpath(Path(source.location, words[0]))).as_posix(), "")
    is_relative = os.path.dirname(words[0]) and not Path(words[0]).is_absolute()  # noqa: PTH120
    if not (own.endswith("x") if is_relative else shutil.which(words[0])):
        raise keys["command"].mistake(f"'{words[0]}' is not installed, or may not be run.")
    info = BotInfo(
        name=keys["name"].name() if "name" in keys else source.location,
        description=keys["description"].text()[:1000] if "description" in keys else "",
        takes={"*": ""},
        batched=True,
    )
    return Entrant(info.name, replace(source, command=tuple(words)), info)


def _words(written: Value) -> list[str]:
    words = [word.text() for word in written.items()]
    if not written.is_list:
        try:
            words = shlex.split(words[0], posix=os.name == "posix")
        except ValueError as error:
            raise written.mistake(f"The {written.key} cannot be read: {error}.") from None
    if not words:
        raise written.mistake(f"The {written.key} is empty.")
    return words
