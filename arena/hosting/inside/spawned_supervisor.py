"""The supervisor where nothing can fork. It starts one bot, and ends it if the referee dies."""

import json
import subprocess
import sys
from contextlib import suppress

from arena.hosting.inside.program_names import find_program


def main() -> None:
    """Run the bot that the argument describes, until it or the referee ends.

    Then kill all that the bot started, and exit with the bot's status.
    """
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
    sys.exit(_exit_status(bot.wait()))


def _exit_status(bot_status: int) -> int:
    """Return the exit status by which this process tells the referee how the bot ended."""
    if bot_status >= 2**31:  # It crashed on Windows. `exit` takes only signed 32-bit numbers.
        return bot_status - 2**32
    if bot_status < 0:  # It died of a signal, which a shell gives as 128 plus its number.
        return 128 - bot_status
    return bot_status
