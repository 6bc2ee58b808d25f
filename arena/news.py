"""What happens while Arena works. Any number of listeners hear it; the terminal is one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from arena.text import printable


class News:
    """Something has happened. Higher layers add kinds of their own, such as a finished match."""


@dataclass(frozen=True)
class Note(News):
    """A remark or a warning for the person running Arena. It is never part of a result."""

    text: str


@dataclass(frozen=True)
class TaskStarted(News):
    title: str
    unit: str
    total: int | None


@dataclass(frozen=True)
class Progress(News):
    amount: int
    reused: int = 0
    """This much of the amount was done earlier, and so says nothing of the speed."""


class TaskEnded(News):
    """The task that was started last is over, whether or not it is complete."""


Listener = Callable[[News], None]


class Terminal:
    """This listener prints notes on standard error, and progress bars if that is a terminal."""

    def __init__(self) -> None:
        self._bars: list[Any] = []

    def __call__(self, news: News) -> None:
        """Show one piece of news: print a note, or start, move or close a progress bar."""
        match news:
            case Note(text):
                for bar in self._bars:
                    bar.clear()
                print(printable(text), file=sys.stderr)
            case TaskStarted(title, unit, total) if sys.stderr.isatty():
                self._bars.append(_progress_bar(title, unit, total))
            case Progress(amount, reused) if self._bars:
                self._bars[-1].initial += reused  # Without smoothing, the speed leaves this out.
                self._bars[-1].update(amount)
            case TaskEnded() if self._bars:
                self._bars.pop().close()


def _progress_bar(title: str, unit: str, total: int | None) -> Any:
    """Start a progress bar on standard error, and return it. It vanishes when it is closed."""
    from tqdm import tqdm

    # Without its monitor thread, the workers can still be forked from this process.
    unmonitored_bar = type("Bar", (tqdm,), {"monitor_interval": 0})
    return unmonitored_bar(
        desc=title,
        total=total,
        unit=f" {unit}",
        unit_scale=total is None or total >= 1000,
        miniters=1,
        leave=False,
        smoothing=0,
    )


_TERMINAL = Terminal()
_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=(_TERMINAL,))


def emit(news: News) -> None:
    """Pass news to every listener."""
    for listener in _listeners.get():
        listener(news)


def note(*lines: str) -> None:
    """Emit a `Note` for each line."""
    for line in lines:
        emit(Note(line))


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Add a listener for what this thread does within the block."""
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


@contextmanager
def task(title: str, unit: str, total: int | None) -> Iterator[None]:
    """Announce the start and the end of a long piece of work, which emits `Progress` meanwhile."""
    emit(TaskStarted(title, unit, total))
    try:
        yield
    finally:
        emit(TaskEnded())
