"""A run notes which process plays it, so that an interrupted run can be told from a running one."""

import json
import os
import socket
import sys

import psutil


def this_process() -> str:
    """Return a text that identifies this process by its host, its id and its starting time."""
    return json.dumps([socket.gethostname(), os.getpid(), psutil.Process().create_time()])


def is_alive(owner: str) -> bool:
    """Whether the process that `this_process` described is still running.

    One on another host counts as dead. Should it be alive, both merely store the same games.
    """
    try:
        host, pid, born = json.loads(owner)
        process = psutil.Process(pid)
        # A Mac takes a new name from each network that it joins.
        is_here = sys.platform == "darwin" or host == socket.gethostname()
        # A process id can be used again, so the starting times must agree too, within 2 seconds.
        is_same_process = is_here and abs(process.create_time() - born) < 2
        return bool(is_same_process and process.status() != psutil.STATUS_ZOMBIE)
    except (ValueError, psutil.Error):
        return False
