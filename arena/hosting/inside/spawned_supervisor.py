"""Where there is no fork server: start one bot, and end it if the referee dies."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

WINDOWS = sys.platform == "win32"
_PROGRAM_SUFFIXES = (".exe", ".com", ".bat", ".cmd")


def main() -> None:
    import psutil

    referee_pid, cwd, command, memory_bytes, shares_files = json.loads(sys.argv[1])
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS refuses; the referee measures memory as well.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    if sys.platform == "linux" and shares_files:
        from arena.hosting.inside import linux

        linux.obey_file_modes()
    referee = psutil.Process(referee_pid)
    try:
        program = find_program(command[0], cwd)
        bot = subprocess.Popen([program, *command[1:]], cwd=cwd, stdin=0, stdout=1, stderr=2)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")
    family: set[psutil.Process] = set()
    with suppress(psutil.Error):
        while bot.poll() is None and referee.is_running() and referee.status() != "zombie":
            family.update(psutil.Process().children(recursive=True))
            with suppress(subprocess.TimeoutExpired):
                bot.wait(0.1)
    for process in family.union(psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            process.kill()
    status = bot.wait()
    if status >= 2**31:  # After a crash on Windows. `exit` takes only signed 32-bit numbers.
        sys.exit(status - 2**32)
    sys.exit(128 - status if status < 0 else status)


def find_program(word: str, folder: str | None) -> str:
    """What to give `Popen` for the first word of a command that is to run in `folder`.

    Windows would search the parent's folder and not the child's, and only for an `.exe`.
    """
    if not WINDOWS:
        return word
    names = windows_names(word)
    places = [folder] if folder else []
    if "/" not in names[0]:
        places += os.get_exec_path()
    files = (Path(place, name) for place in places for name in names)
    return next((str(file.absolute()) for file in files if os.path.isfile(file)), word)  # noqa: PTH113


def windows_names(word: str) -> list[str]:
    """The files that a word may mean on Windows, where the suffix says what can be run."""
    name = word.replace("\\", "/")
    if name.lower().endswith(_PROGRAM_SUFFIXES):
        return [name]
    return [name + suffix for suffix in _PROGRAM_SUFFIXES]
