"""This module reads a submission with a `bot.yaml`, which is a program in any language."""

import os
import posixpath
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from arena.config.parsing import Value, read_yaml
from arena.entrants.building import built
from arena.entrants.folder import MANIFEST
from arena.game.entrant import BotInfo, Entrant, Source
from arena.hosting.inside.program_names import WINDOWS, find_program, windows_names
from arena.hosting.launchers import Launcher
from arena.hosting.snapshot import Manifest, Snapshot

PROGRAM_STARTS = (b"#!", b"\x7fELF")
"""These are the first bytes of a script, and of a compiled program for Linux."""
WINDOWS_SCRIPT = re.compile(rb"\xef\xbb\xbf#!|#! *(\S*/env +)?\S+\r")
"""This matches a first line whose BOM or carriage return keeps the interpreter from being found."""


def program_of(source: Source, launcher: Launcher) -> Entrant:
    """Make an entrant of a program, and build it if it needs that.

    Raises `InputError` or `BotProcessFailed`.
    """
    snapshot = launcher.hosting.snapshot
    source = replace(source, kind="program")
    file_hash = snapshot.manifest(source.digest)[f"{source.location}/{MANIFEST}"]
    top = read_yaml(snapshot.path(file_hash), MANIFEST)
    keys = top.mapping(("name", "command", "build", "description"))
    if "command" not in keys:
        raise top.mistake("There is no command, such as `command: node bot.js`.")
    words = _words(keys["command"])
    if "build" in keys:
        steps = _words(keys["build"])
        if not keys["build"].is_list and {"&&", ";", "|", ">"} & set(steps):
            raise keys["build"].mistake("This is not given to a shell. Write sh -c '...' for one.")
        source = built(launcher, source, steps)
    if why := _why_not_runnable(words[0], source, snapshot):
        if not WINDOWS and "\\" in keys["command"].items()[0].text():
            why += " Write paths with /, not \\."
        raise keys["command"].mistake(why)
    info = BotInfo(
        name=keys["name"].name() if "name" in keys else source.location,
        description=keys["description"].text()[:1000] if "description" in keys else "",
        takes={"*": ""},
        batched=True,
    )
    return Entrant(info.name, replace(source, command=tuple(words)), info)


def _why_not_runnable(word: str, source: Source, snapshot: Snapshot) -> str:
    """Say why a command's first word cannot be run, or return "" if it can."""
    files = snapshot.manifest(source.digest)
    if WINDOWS:
        if _can_run_on_windows(word, source.location, files):
            return ""
        return f"'{word}' is not installed, and is not among the bot's files."
    if not os.path.dirname(word) or Path(word).is_absolute():  # noqa: PTH120
        return "" if shutil.which(word) else f"'{word}' is not installed."
    file_hash = files.get(posixpath.normpath(f"{source.location}/{word}"))
    if not file_hash:
        return f"'{word}' is not among the bot's files."
    with snapshot.path(file_hash).open("rb") as file:
        start = file.read(256)
    if WINDOWS_SCRIPT.match(start):
        return f"'{word}' was saved for Windows. Save it with LF line endings, and without a BOM."
    is_executable = file_hash.endswith("x")
    if not is_executable:
        fix = "Run" if start.startswith(PROGRAM_STARTS) else "Begin it with a #! line, and run"
        return f"'{word}' is not executable. {fix} `chmod +x` on it."
    return ""


def _can_run_on_windows(word: str, folder: str, files: Manifest) -> bool:
    """Whether Windows finds a program of this name, installed or among the bot's files.

    Files have no executable bit there, case is ignored, and a bare name may be the bot's own.
    """
    names = windows_names(word)
    paths = {posixpath.normpath(f"{folder}/{name}").lower() for name in names}
    if paths & {name.lower() for name in files}:
        return True
    installed = Path(find_program(word, Path(word).anchor))
    return installed.is_absolute() and installed.is_file()


def _words(written: Value) -> list[str]:
    """Return the words of a command, which is written as a list or as one line."""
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
    """Split a line as `shlex.split` does, except that on Windows a backslash is part of a path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if WINDOWS:
        words.escape = ""
    return list(words)
