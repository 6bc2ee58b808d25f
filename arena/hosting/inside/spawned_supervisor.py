"""Where there is no fork server: start one bot, and end it if the referee dies."""

import json
import subprocess
import sys
from contextlib import suppress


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
    bot = subprocess.Popen(command, cwd=cwd, stdin=0, stdout=1, stderr=2)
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
    sys.exit(128 - status if status < 0 else status)
