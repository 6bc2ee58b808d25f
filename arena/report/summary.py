"""What a run has to say besides its standings: faults, files left out, and time spent."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from arena.entrants.folder import NotLoaded
from arena.files import shown
from arena.game.faults import BATCH, Fault
from arena.report.figures import duration
from arena.report.tables import paragraph
from arena.store.entrants import Absence, Reason
from arena.store.models import Profile, Run, RunFault
from arena.store.store import Store, nearest_store
from arena.text import count, listed, name_and_id, printable, printable_lines

ReplayHint = Callable[[str, str], str]
"""Gives the command that shows a game of some run or, given a bot, asks it about the game."""

_MAX_THINKERS = 15
_MAX_LOADERS = 5


def store_flag(store: Path | None) -> str:
    """The words that another command needs to open this store, if it would open another."""
    if store is None or store.resolve() == nearest_store().resolve():
        return ""
    return f" --store {shlex.quote(str(shown(store)))}"


def replay_hint(store: Store, run: Run) -> ReplayHint | None:
    """None if the games are not kept."""

    def hint(game: str, bot: str) -> str:
        asks = f" --bot {shlex.quote(printable(bot))} --isolation {run.setup.isolation}"
        return f"arena replay {run.id}.{game}{asks if bot else ''}{store_flag(store.path)}"

    return hint if store.path else None


def place_of(fault: Fault) -> str:
    return ", ".join(filter(None, [fault.file, (f"line {fault.line}" if fault.line else "")]))


def cause_of(fault: Fault) -> str:
    place = f" in {place_of(fault)}" if fault.file else ""
    return f"({fault.original_kind}{place}): {fault.message}"


def fault_lines(
    faults: Iterable[RunFault], hint: ReplayHint | None, tracebacks: bool = False
) -> list[str]:
    lines = []
    for fault in faults:
        cost = f"{fault.bot} forfeited {count(fault.count, 'game')}"
        lines.append(printable(f"{cost} {cause_of(fault)}"))
        if fault.kind == BATCH:
            lines.append(
                "    That costs a bot its whole batch: all the games that are played together."
            )
        if fault.position:  # Or the bot never came to the table, and nothing was thrown.
            lines.append(f"    at {fault.position}")
            asked = fault.bot if fault.among > 1 and not tracebacks else ""
            if fault.among > 1:
                many = f"    which is only one of {fault.among:,} positions in the call that failed"
                lines.append(many + ("; none of them fails alone" if tracebacks else ""))
            lines += [f"    see: {hint(fault.game, asked)}"] if hint else []
        if tracebacks:
            lines += [f"    {line}" for line in printable_lines(fault.traceback).splitlines()]
    return lines


def not_loaded_lines(not_loaded: Iterable[NotLoaded]) -> list[str]:
    lines = []
    for failure in not_loaded:
        what = name_and_id(failure.owner, failure.file) if failure.owner else failure.file
        lines.append(printable(f"Left out: {what}: {failure.error}"))
    return lines


def absence_lines(absent: Sequence[Absence]) -> list[str]:
    """The people who have no file in the bots folder."""
    titles = {
        Reason.MISSING: "Nothing from",
        Reason.REMOVED: "Removed by hand",
        Reason.REFUSED: "Refused at import",
        Reason.HELD: "Held at import",
        Reason.NOT_ACCEPTED: "No upload was accepted from",
    }
    lines = []
    for reason, title in titles.items():
        names = [name_and_id(each.name, each.person) for each in absent if each.reason is reason]
        lines += paragraph(f"{title}: {listed(names, most=20)}.").splitlines() if names else []
    return lines


def time_lines(profiles: Mapping[str, Profile]) -> list[str]:
    """The CPU time of the slowest bots. The built-in ones have nothing to load."""
    thinking = {name: profile.seconds for name, profile in profiles.items()}
    loading = {name: profile.loading for name, profile in profiles.items() if profile.loading}
    lines = _slowest("Thinking time", thinking, _MAX_THINKERS, "; the report has the rest")
    return lines + _slowest("Loading time", loading, _MAX_LOADERS, "; the rest took less")


def _slowest(title: str, seconds: Mapping[str, float], most: int, rest: str) -> list[str]:
    names = sorted(seconds, key=lambda name: -seconds[name])
    # No line breaks within a bot's entry.
    times = [f"{name} {duration(seconds[name])}".replace(" ", "\u00a0") for name in names[:most]]
    text = paragraph(f"{title}: {', '.join(times)}{rest * (len(names) > most)}.")
    return text.replace("\u00a0", " ").splitlines() if names else []
