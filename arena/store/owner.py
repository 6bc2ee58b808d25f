"""Which process plays a run, so that an interrupted run can be told from a running one."""

import json
import os
import socket

import psutil


def this_process() -> str:
    return json.dumps([socket.gethostname(), os.getpid(), psutil.Process().create_time()])


def is_alive(owner: str) -> bool:
    """A run from another host counts as dead; should it be alive, both merely store the same."""
    try:
        host, pid, born = json.loads(owner)
        process = psutil.Process(pid)
        same = host == socket.gethostname() and abs(process.create_time() - born) < 2
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except (ValueError, psutil.Error):
        return False
