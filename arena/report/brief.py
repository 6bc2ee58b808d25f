"""The short answer of `arena run`: one table, whether edits helped, and what needs attention."""

import shutil
from collections.abc import Iterable
from textwrap import wrap

from arena.history.changes import Change
from arena.history.view import RunView
from arena.report import coaching, figures, standings, tables
from arena.report.summary import ReplayHint
from arena.stats.results import PlainResults
from arena.text import listed, printable

_MAX_WITH_HABITS = 5


def as_table(results: PlainResults) -> str:
    """The win rate and the Elo are of the kind that ranks the bots."""
    headers, rows, align = standings.main_cells(results)
    legend = ["± is the 95% interval."]
    if any(row.close_to_next for row in results.standings):
        legend[0] += " ~ is too close to call with the next."
    if results.format != "round-robin" or results.by_elo or results.rank_by != "win_rate":
        legend.insert(0, figures.ranked_by(results))
    if results.analysed:
        estimated = ", by estimate" * results.estimated
        legend.append(f"Wasted: the share of its chances that mistakes cost it{estimated}.")
    table = tables.plain(headers, rows, align, squeeze=1, width=_width())
    title, notes = (
        wrapped([standings.title(results)]),
        wrapped(legend + standings.footnotes(results)),
    )
    return "\n".join([*title, table, *notes]).replace("\u00a0", " ")


def change_line(change: Change) -> str:
    if change.gain is None:
        return printable(f"{change.bot} changed: not clear, since {change.obstacle}.")
    size, (low, high) = change.gain
    verdict = "better" if low > 0 else "worse" if high < 0 else "not clear"
    digits = 1
    while verdict != "not clear" and not round(100 * min(abs(low), abs(high)), digits):
        digits += 1
    size_, low_, high_ = (f"{100 * each:+z.{digits}f}" for each in (size, low, high))
    line = f"{change.bot} changed: {verdict}, {size_} in win % ({low_} to {high_})"
    return printable(f"{line}, since run {change.since}." if change.since else f"{line}.")


def habit_lines(view: RunView, hint: ReplayHint | None) -> list[str]:
    """Of the bots that someone here has written."""
    own = (row.bot for row in view.results.standings if not view.entrants[row.bot].source.built_in)
    found = {bot: coaching.habit_lines(bot, view.outcome.profiles[bot], hint) for bot in own}
    bots = [bot for bot, lines in found.items() if lines]
    lines = [line for bot in bots[:_MAX_WITH_HABITS] for line in found[bot]]
    if rest := bots[_MAX_WITH_HABITS:]:
        lines.append(f"`arena check` shows such habits in {listed(rest)} too.")
    return lines


def wrapped(lines: Iterable[str]) -> list[str]:
    """To the terminal's width. An indented line is a command or a position, and stays whole."""
    return [
        part
        for line in lines
        for part in (
            [line]
            if line[:1] == " "
            else wrap(printable(line), _width(), break_on_hyphens=False, break_long_words=False)
        )
    ]


def _width() -> int:
    return min(max(shutil.get_terminal_size((tables.WIDTH, 0)).columns, 30), tables.WIDTH)
