"""`arena run` answers briefly: with one table, whether edits helped, and what needs attention."""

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
    """Return the standings as one short table, with its title and legend.

    The win rate and the Elo are without luck if the bots are ranked that way.
    """
    headers, rows, align = standings.main_cells(results)
    table = tables.plain(headers, rows, align, squeeze=1, width=_terminal_width())
    title = wrapped([standings.title(results)])
    notes = wrapped(_legend(results) + standings.footnotes(results))
    return "\n".join([*title, table, *notes]).replace("\u00a0", " ")


def _legend(results: PlainResults) -> list[str]:
    lines = []
    if results.format != "round-robin" or results.by_elo or results.rank_by != "win_rate":
        lines.append(figures.ranked_by(results))
    signs = "± is the 95% interval."
    if any(row.close_to_next for row in results.standings):
        signs += " ~ marks a rank too close to call."
    lines.append(signs)
    if figures.has_costs(results):
        estimated = ", by estimate" if results.estimated else ""
        lines.append(f"Wasted: the share of its chances that mistakes cost it{estimated}.")
    return lines


def change_line(change: Change) -> str:
    """Say whether a bot that was edited now plays better or worse, and by how much."""
    if change.gain is None:
        return printable(f"{change.bot} changed: not clear, since {change.obstacle}.")
    gain, (low, high) = change.gain
    if low > 0:
        verdict = "better"
        digits = _digits_to_tell_from_zero(low)
    elif high < 0:
        verdict = "worse"
        digits = _digits_to_tell_from_zero(high)
    else:
        verdict = "not clear"
        digits = 1

    def signed(share: float) -> str:
        return f"{100 * share:+z.{digits}f}"

    interval = f"{signed(low)} to {signed(high)}"
    since = f", since run {change.since}" if change.since else ""
    return printable(
        f"{change.bot} changed: {verdict}, {signed(gain)} in win % ({interval}){since}."
    )


def _digits_to_tell_from_zero(share: float) -> int:
    """Return how many decimals a share needs, as a percentage, so as not to be rounded to 0."""
    digits = 1
    while round(100 * share, digits) == 0:
        digits += 1
    return digits


def habit_lines(view: RunView, hint: ReplayHint | None) -> list[str]:
    """Warn of habits that throw games away, in the bots that are not built in."""
    warnings = {}
    for row in view.results.standings:
        if view.entrants[row.bot].source.built_in:
            continue
        if bot_lines := coaching.habit_lines(row.bot, view.outcome.profiles[row.bot], hint):
            warnings[row.bot] = bot_lines
    bots = list(warnings)
    lines = [line for bot in bots[:_MAX_WITH_HABITS] for line in warnings[bot]]
    if other_bots := bots[_MAX_WITH_HABITS:]:
        lines.append(f"`arena check` shows such habits in {listed(other_bots)} too.")
    return lines


def wrapped(lines: Iterable[str]) -> list[str]:
    """Wrap lines to the terminal's width.

    An indented line is a command or a position, so it stays whole.
    """
    width = _terminal_width()
    parts = []
    for line in lines:
        if line.startswith(" "):
            parts.append(line)
        else:
            parts += wrap(printable(line), width, break_on_hyphens=False, break_long_words=False)
    return parts


def _terminal_width() -> int:
    """Return the terminal's width, but at least 30 and at most the width of a table."""
    columns = shutil.get_terminal_size((tables.WIDTH, 0)).columns
    return min(max(columns, 30), tables.WIDTH)
