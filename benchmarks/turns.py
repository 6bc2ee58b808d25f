"""Let two commands take turns, so that a change in the machine's speed falls on both."""

import os
import signal
import threading
import time
from contextlib import suppress

_machine = threading.Lock()


def take_turns(pid: int, seconds: float) -> None:
    """Let a process group run for so long at a time, while no other does, until its leader ends."""
    try:
        while True:
            os.killpg(pid, signal.SIGSTOP)
            time.sleep(0.002)  # The other command's thread takes the lock meanwhile.
            with _machine:
                os.killpg(pid, signal.SIGCONT)
                time.sleep(seconds)
                if os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                    return
    finally:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGCONT)
