"""A submission with a `bot.yaml`: a program in any language."""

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
from arena.hosting.inside.spawned_supervisor import WINDOWS, find_program, windows_names
from arena.hosting.launchers import Launcher
from arena.hosting.snapshot import Manifest, Snapshot

PROGRAM_STARTS = (b"#!", b"\x7fELF")
"""The first bytes of a script, and of a compiled program for Linux."""
WINDOWS_SCRIPT = re.compile(rb"\xef\xbb\xbf#!|#! *(\S*/env +)?\S+\r")
"""A first line in which a BOM, or a carriage return, keeps the interpreter from being found."""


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
    if why := _why_not_runnable(words[0], source, snapshot):
        has_backslash = not WINDOWS and "\\" in keys["command"].items()[0].text()
        raise keys["command"].mistake(why + " Write paths with /, not \\." * has_backslash)
    info = BotInfo(
        name=keys["name"].name() if "name" in keys else source.location,
        description=keys["description"].text()[:1000] if "description" in keys else "",
        takes={"*": ""},
        batched=True,
    )
    return Entrant(info.name, replace(source, command=tuple(words)), info)


def _why_not_runnable(word: str, source: Source, snapshot: Snapshot) -> str:
    """A sentence about a command's first word, or nothing if it can be run."""
    files = snapshot.manifest(source.digest)
    if WINDOWS:
        is_found = _can_run_on_windows(word, source.location, files)
        return "" if is_found else f"'{word}' is not installed, and is not among the bot's files."
    if not os.path.dirname(word) or Path(word).is_absolute():  # noqa: PTH120
        return "" if shutil.which(word) else f"'{word}' is not installed."
    own = files.get(posixpath.normpath(f"{source.location}/{word}"))
    if not own:
        return f"'{word}' is not among the bot's files."
    with snapshot.path(own).open("rb") as file:
        start = file.read(256)
    if WINDOWS_SCRIPT.match(start):
        return f"'{word}' was saved for Windows. Save it with LF line endings, and without a BOM."
    if not own.endswith("x"):
        fix = "Run" if start.startswith(PROGRAM_STARTS) else "Begin it with a #! line, and run"
        return f"'{word}' is not executable. {fix} `chmod +x` on it."
    return ""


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
