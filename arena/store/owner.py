"""Which process plays a run, so that an interrupted run can be told from a running one."""

import json
import os
import socket
import sys

import psutil


def this_process() -> str:
    return json.dumps([socket.gethostname(), os.getpid(), psutil.Process().create_time()])


def is_alive(owner: str) -> bool:
    """A run from another host counts as dead; should it be alive, both merely store the same."""
    try:
        host, pid, born = json.loads(owner)
        process = psutil.Process(pid)
        # A Mac takes a new name from each network that it joins.
        is_here = sys.platform == "darwin" or host == socket.gethostname()
        same = is_here and abs(process.create_time() - born) < 2
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except (ValueError, psutil.Error):
        return False
