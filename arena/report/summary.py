"""This module words what a run reports besides its standings: faults, absences and time spent."""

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
"""A hint takes a game and a bot, and returns the command that shows that game.

If the bot's name is not empty, the command also asks that bot about the game.
"""

_MAX_THINKERS = 15
_MAX_LOADERS = 5


def store_flag(store: Path | None) -> str:
    """Return the flag that another command needs to open this store, if it needs one."""
    if store is None or store.resolve() == nearest_store().resolve():
        return ""
    return f" --store {shlex.quote(str(shown(store)))}"


def replay_hint(store: Store, run: Run) -> ReplayHint | None:
    """Return a function that gives the command to replay a game, or None if none are kept."""
    if store.path is None:
        return None

    def hint(game: str, bot: str) -> str:
        command = f"arena replay {run.id}.{game}"
        if bot:
            command += f" --bot {shlex.quote(printable(bot))} --isolation {run.setup.isolation}"
        return command + store_flag(store.path)

    return hint


def place_of(fault: Fault) -> str:
    """Return the file and the line of a fault, as far as they are known."""
    parts = []
    if fault.file:
        parts.append(fault.file)
    if fault.line:
        parts.append(f"line {fault.line}")
    return ", ".join(parts)


def cause_of(fault: Fault) -> str:
    """Return a fault's kind, place and message, worded to follow "The bot forfeited"."""
    place = f" in {place_of(fault)}" if fault.file else ""
    return f"({fault.original_kind}{place}): {fault.message}"


def fault_lines(
    faults: Iterable[RunFault], hint: ReplayHint | None, tracebacks: bool = False
) -> list[str]:
    """Say what each fault cost, what caused it, and at which position it happened."""
    lines = []
    for fault in faults:
        cost = f"{fault.bot} forfeited {count(fault.count, 'game')}"
        lines.append(printable(f"{cost} {cause_of(fault)}"))
        if fault.kind == BATCH:
            lines.append(
                "    That costs a bot its whole batch: all the games that are played together."
            )
        if fault.position:  # There is none if the bot never came to the table.
            lines += _position_lines(fault, hint, was_tried_alone=tracebacks)
        if tracebacks:
            lines += [f"    {line}" for line in printable_lines(fault.traceback).splitlines()]
    return lines


def _position_lines(fault: RunFault, hint: ReplayHint | None, was_tried_alone: bool) -> list[str]:
    """Say at which position a fault happened, and how to see its game.

    A call about many positions fails as a whole. Unless each position has been tried alone, the
    hint is then a command that asks the bot again.
    """
    lines = [f"    at {fault.position}"]
    bot_to_ask = ""
    if fault.among > 1:
        caveat = f"    which is only one of {fault.among:,} positions in the call that failed"
        if was_tried_alone:
            caveat += "; none of them fails alone"
        else:
            bot_to_ask = fault.bot
        lines.append(caveat)
    if hint:
        lines.append(f"    see: {hint(fault.game, bot_to_ask)}")
    return lines


def not_loaded_lines(not_loaded: Iterable[NotLoaded]) -> list[str]:
    lines = []
    for failure in not_loaded:
        what = name_and_id(failure.owner, failure.file) if failure.owner else failure.file
        if failure.stand_in:
            lines.append(printable(f"Did not load: {what}: {failure.error}"))
            lines.append(printable(f"    Its version from {failure.stand_in} stands in."))
        else:
            lines.append(printable(f"Left out: {what}: {failure.error}"))
    return lines


def absence_lines(absent: Sequence[Absence]) -> list[str]:
    """Name the people who have no file in the bots folder, grouped by the reason."""
    titles = {
        Reason.MISSING: "Nothing from",
        Reason.REMOVED: "Removed by hand",
        Reason.REFUSED: "Refused at import",
        Reason.HELD: "Held at import",
        Reason.NOT_ACCEPTED: "No upload was accepted from",
    }
    lines = []
    for reason, title in titles.items():
        absences = [absence for absence in absent if absence.reason is reason]
        if absences:
            names = [name_and_id(absence.name, absence.person) for absence in absences]
            lines += paragraph(f"{title}: {listed(names, most=20)}.").splitlines()
    return lines


def time_lines(profiles: Mapping[str, Profile]) -> list[str]:
    """Report the CPU time of the slowest bots. The built-in ones have nothing to load."""
    thinking = {name: profile.seconds for name, profile in profiles.items()}
    loading = {name: profile.loading for name, profile in profiles.items() if profile.loading}
    lines = _slowest("Thinking time", thinking, _MAX_THINKERS, "; the report has the rest")
    return lines + _slowest("Loading time", loading, _MAX_LOADERS, "; the rest took less")


def _slowest(title: str, seconds: Mapping[str, float], most: int, if_more: str) -> list[str]:
    """List the `most` slowest bots with their times. End with `if_more` if some are left out."""
    if not seconds:
        return []
    names = sorted(seconds, key=lambda name: -seconds[name])
    # No-break spaces keep each bot's entry on one line.
    times = [f"{name} {duration(seconds[name])}".replace(" ", "\u00a0") for name in names[:most]]
    ending = if_more if len(names) > most else ""
    text = paragraph(f"{title}: {', '.join(times)}{ending}.")
    return text.replace("\u00a0", " ").splitlines()
