"""A submission with a `bot.yaml`: a program in any language."""

import os
import posixpath
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from arena.catalog.building import built
from arena.catalog.folder import MANIFEST
from arena.hosting.entrant import BotInfo, Entrant, Source
from arena.hosting.inside.spawned_supervisor import WINDOWS, find_program, windows_names
from arena.hosting.launchers import Launcher
from arena.hosting.snapshot import Manifest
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
    can_run = _can_run_on_windows if WINDOWS else _can_run
    if not can_run(words[0], source.location, snapshot.manifest(source.digest)):
        raise keys["command"].mistake(f"'{words[0]}' is not installed, or may not be run.")
    info = BotInfo(
        name=keys["name"].name() if "name" in keys else source.location,
        description=keys["description"].text()[:1000] if "description" in keys else "",
        takes={"*": ""},
        batched=True,
    )
    return Entrant(info.name, replace(source, command=tuple(words)), info)


def _can_run(word: str, folder: str, files: Manifest) -> bool:
    if os.path.dirname(word) and not Path(word).is_absolute():  # noqa: PTH120
        return files.get(posixpath.normpath(f"{folder}/{word}"), "").endswith("x")
    return bool(shutil.which(word))


def _can_run_on_windows(word: str, folder: str, files: Manifest) -> bool:
    """Files have no executable bit there, case is ignored, and a bare name may be the bot's own."""
    names = windows_names(word)
    own = {posixpath.normpath(f"{folder}/{name}").lower() for name in names}
    if own & {name.lower() for name in files}:
        return True
    found = Path(find_program(word, Path(word).anchor))
    return found.is_absolute() and found.is_file()


def _words(written: Value) -> list[str]:
    words = [word.text() for word in written.items()]
    if not written.is_list:
        try:
            words = _split(words[0])
        except ValueError as error:
            raise written.mistake(f"The {written.key} cannot be read: {error}.") from None
    if not words:
        raise written.mistake(f"The {written.key} is empty.")
    return words


def _split(line: str) -> list[str]:
    """As `shlex.split`, but on Windows a backslash is part of a path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if WINDOWS:
        words.escape = ""
    return list(words)
