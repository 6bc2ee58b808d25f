"""Waiting for streams. `selectors` would do, but it doubles what a message costs the referee."""

import select
from typing import Any

READABLE = getattr(select, "POLLIN", 1)
WRITABLE = getattr(select, "POLLOUT", 4)


def new_poll() -> Any:
    """Return a `select.poll` object, or a stand-in on a system that has none."""
    return select.poll() if hasattr(select, "poll") else _SelectPoll()


class _SelectPoll:
    def __init__(self) -> None:
        self._wanted: dict[int, int] = {}

    def register(self, stream: Any, event: int) -> None:
        self._wanted[stream.fileno()] = event

    def unregister(self, stream: Any) -> None:
        del self._wanted[stream.fileno()]

    def poll(self, milliseconds: float) -> list[tuple[int, int]]:
        readers = [fd for fd, event in self._wanted.items() if event == READABLE]
        writers = [fd for fd, event in self._wanted.items() if event == WRITABLE]
        readable, writable, _ = select.select(readers, writers, [], milliseconds / 1000)
        return [(fd, self._wanted[fd]) for fd in readable + writable]
