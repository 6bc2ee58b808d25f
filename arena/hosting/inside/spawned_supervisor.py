"""Where there is no warden to fork from: start one bot, and end it if the referee dies."""

import json
import subprocess
import sys
from contextlib import suppress


def main() -> None:
    import psutil

    order = json.loads(sys.argv[1])
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS refuses; the referee measures memory as well.
            resource.setrlimit(resource.RLIMIT_DATA, (order["memory"], order["memory"]))
    referee = psutil.Process(order["referee"])
    bot = subprocess.Popen(order["command"], cwd=order["cwd"], stdin=0, stdout=1, stderr=2)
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
