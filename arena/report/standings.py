"""This module shows a tournament's results as a table, as Markdown, as CSV or as HTML."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from html import escape
from typing import Any

from wcwidth import wcswidth

from arena.game.rules import Rules
from arena.report import figures, tables
from arena.report.bracket import draw_bracket
from arena.report.figures import give_or_take
from arena.solver.round_cap import why_no_chances
from arena.stats.results import PlainResults, Standing
from arena.text import count, printable

Column = tuple[str, Callable[[Standing], object]]
"""A column is a header of two lines, and a function that gives a bot's cell."""

Cells = tuple[list[str], tables.Rows, str]
"""A table is given as its headers, its rows and its alignment."""


def _adjusted_win_rate(row: Standing) -> figures.Figure:
    return give_or_take(row.adjusted_win_rate or 0, row.adjusted_win_rate_ci or (), 100)


def _adjusted_elo(row: Standing) -> figures.Figure:
    return give_or_take(row.adjusted_elo or 0, row.adjusted_elo_ci or ())


def _name_cell(row: Standing) -> str:
    name = row.bot
    if row.yardstick:
        name += " (yardstick)"
    if row.stand_in:
        name += " (stand-in)"
    return f"{name} *" if row.note else name


_NAMES: list[Column] = [
    ("\n#", lambda row: tables.rank_cell(row.rank, row.close_to_next)),
    ("\nBot", _name_cell),
]
_WIN_RATE: Column = ("\nWin %", lambda row: give_or_take(row.win_rate, row.win_rate_ci, 100))
_ELO: Column = ("\nElo", lambda row: give_or_take(row.elo, row.elo_ci))
_WASTED: Column = ("\nWasted", lambda row: figures.wasted(row.wasted))
_REAL: list[Column] = [
    ("\nWon", lambda row: f"{row.wins:,}"),
    ("\nDrawn", lambda row: f"{row.draws:,}"),
    ("\nLost", lambda row: f"{row.losses:,}"),
    _WIN_RATE,
    _ELO,
]
_ADJUSTED: list[Column] = [
    ("Without luck\nwin %", _adjusted_win_rate),
    ("Without luck\nElo", _adjusted_elo),
]
_FAULTS: list[Column] = [("\nFaults", lambda row: f"{row.faults:,}")]
_MAX_IN_SECOND_TABLE = 40
_MAX_MARKDOWN_COLUMNS = 22


def as_table(results: PlainResults) -> str:
    """Return the full standings for the terminal, and a bracket or a second table if it fits."""
    name_width = min(max(wcswidth(printable(_name_cell(row))) for row in results.standings), 30)
    parts = [tables.paragraph(title(results))]
    for columns in _column_groups(results, name_width):
        parts.append(tables.plain(*_cells(results, columns), squeeze=1))
    parts.append("\n".join(map(tables.paragraph, _legend(results))))
    if results.format == "knockout":
        parts.append(draw_bracket(figures.pairings(results)))
    elif second := _second_table(results):
        caption, (headers, rows, align) = second
        if tables.room(headers, rows, column=1) >= min(name_width, 16):
            parts += [caption, tables.plain(headers, rows, align, squeeze=1)]
    return "\n\n".join(parts).replace("\u00a0", " ")


def _all_columns(results: PlainResults) -> list[Column]:
    return _mark_columns(results) + _REAL + _analysis_columns(results) + _FAULTS


def _analysis_columns(results: PlainResults) -> list[Column]:
    if not results.analysed:
        return []
    return [*_ADJUSTED, _WASTED] if figures.has_costs(results) else _ADJUSTED


def _column_groups(results: PlainResults, name_width: int) -> list[list[Column]]:
    """Return the columns of each table. If one is too wide, the analysis gets a second one."""
    columns = _all_columns(results)
    if results.analysed:
        headers, rows, _ = _cells(results, columns)
        if tables.room(headers, rows, column=1) < name_width:
            return [_mark_columns(results) + _REAL + _FAULTS, _analysis_columns(results)]
    return [columns]


def as_markdown(results: PlainResults) -> str:
    parts = [
        f"**{tables.escape_markdown(title(results))}**",
        *map(tables.escape_markdown, results.headlines),
        tables.markdown(*_cells(results, _all_columns(results))),
        *map(tables.escape_markdown, _legend(results)),
    ]
    if second := _second_table(results):
        caption, (headers, rows, align) = second
        if len(headers) <= _MAX_MARKDOWN_COLUMNS:
            parts += [caption, tables.markdown(headers, rows, align)]
    return "\n\n".join(parts).replace("\u00a0", " ")


def as_csv(results: PlainResults) -> str:
    """Return the standings as CSV. The disqualified come last, without figures."""
    rows = [_csv_row(standing, results.estimated) for standing in results.standings]
    headers = list(rows[0])
    for bot in results.disqualified:
        rows.append(dict.fromkeys(headers) | {"bot": bot, "note": "disqualified"})
    return tables.csv_lines([headers, *(list(row.values()) for row in rows)]).rstrip("\n")


def _csv_row(standing: Standing, estimated: bool) -> dict[str, object]:
    """Return a bot's cells by their headers. An interval takes two columns, and each mark one."""
    row: dict[str, object] = {}
    for field in fields(Standing):
        value = getattr(standing, field.name)
        if field.name.endswith("_ci"):
            figure = field.name.removesuffix("_ci")
            row[f"{figure}_low"], row[f"{figure}_high"] = value or (None, None)
        elif field.name == "marks":
            row |= value
        else:
            if field.name == "wasted":  # The columns keep the order in which they were added.
                row["estimated"] = estimated
            row[field.name] = value
    return row


def as_html(results: PlainResults) -> str:
    """Return the standings as the HTML table that a notebook shows."""
    columns = ["games", "win_rate", "elo"]
    if results.analysed:
        columns.append("adjusted_win_rate")
    if results.rank_by != "win_rate":
        columns.append("adjusted_elo")
    if figures.has_costs(results):
        columns.append("wasted")
    columns.append("faults")
    marks = list(results.standings[0].marks)
    headers = [name.replace("_", " ") for name in ("rank", "bot", *marks, *columns)]
    rows = []
    for row in results.standings:
        mark_cells = [f"{row.marks.get(name, 0):g}" for name in marks]
        figure_cells = [_with_interval(row, name) for name in columns]
        rank = "-" if row.rank is None else row.rank
        rows.append(
            _html_cells(
                "td", [rank, _name_cell(row).removesuffix(" *"), *mark_cells, *figure_cells]
            )
        )
    caption = f"{results.name}: {results.format}, {count(results.games, 'game')}"
    if results.estimated:
        caption += ", with estimated chances"
    if results.disqualified:
        caption += f". Disqualified: {', '.join(results.disqualified)}"
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>'
        f"<thead><tr>{_html_cells('th', headers)}</tr></thead>"
        f"<tbody><tr>{'</tr><tr>'.join(rows)}</tr></tbody></table>"
    )


OUTPUTS = {"table": as_table, "markdown": as_markdown, "csv": as_csv, "json": PlainResults.to_json}


def main_cells(results: PlainResults) -> Cells:
    """Return the short table. It has one win rate and one Elo, of the kind that ranks the bots."""
    columns = _mark_columns(results)
    if results.rank_by == "win_rate":
        columns += [_WIN_RATE, _ELO]
    else:
        columns += [("\nWithout luck", _adjusted_win_rate), ("\nElo", _adjusted_elo)]
    if figures.has_costs(results):
        columns.append(_WASTED)
    return _cells(results, columns)


def footnotes(results: PlainResults) -> list[str]:
    lines = figures.role_lines(results.standings)
    if results.analysed and (reason := why_no_chances(Rules(**results.rules))):
        lines.append(f"{reason} Figures without luck still hold.")
    if results.disqualified:
        lines.append(f"Disqualified: {', '.join(results.disqualified)}.")
    lines += [f"* {row.bot} is {row.note}." for row in results.standings if row.note]
    return lines


def title(results: PlainResults) -> str:
    sizes = f"{count(len(results.standings), 'bot')}, {count(results.games, 'game')}"
    table = f", {results.players} at a table" if results.players > 2 else ""
    return f"{results.name}: {results.format}, {sizes}{table}, seed {results.seed}"


def _mark_columns(results: PlainResults) -> list[Column]:
    """Return a column for each of the format's marks, such as match points."""

    def column(label: str) -> Column:
        return f"\n{printable(label)}", lambda row: figures.marks_of(results, row)[label]

    return [column(label) for label in figures.marks_of(results, results.standings[0])]


def _cells(results: PlainResults, columns: Sequence[Column]) -> Cells:
    """Return a table of the bots' ranks and names, followed by these columns."""
    all_columns = [*_NAMES, *columns]
    headers = [header for header, _ in all_columns]
    if all(header.startswith("\n") for header in headers):
        headers = [header.strip() for header in headers]
    else:
        # A no-break space keeps an empty first line from being stripped.
        headers = [f"\u00a0{header}" if header.startswith("\n") else header for header in headers]
    rows = [[cell_of(row) for _, cell_of in all_columns] for row in results.standings]
    return headers, rows, "rl" + "r" * len(columns)


def _legend(results: PlainResults) -> list[str]:
    signs = f"{figures.ranked_by(results)} ± is the 95% interval."
    if any(row.close_to_next for row in results.standings):
        signs += " ~ is too close to call with the next rank."
    lines = [signs]
    if results.analysed:
        analysis = "Without luck: what is left when the dice's part is taken out."
        if figures.has_costs(results):
            analysis += (
                " Wasted: the share of its chances to win that mistakes cost it, forfeits apart."
            )
            if results.estimated:
                analysis += " Both rest on estimated chances."
        lines.append(analysis)
    return lines + footnotes(results)


def _second_table(results: PlainResults) -> tuple[str, Cells] | None:
    """Return the caption and the cells of the table below the standings, if the field is small.

    It goes round by round where pairs play in rounds, and otherwise head to head.
    """
    bots = [row.bot for row in results.standings]
    if len(bots) > _MAX_IN_SECOND_TABLE:
        return None
    if results.stages and results.players == 2:
        caption = (
            "Round by round: the opponent's #, then + for a win, = for a draw or - for a loss."
        )
        columns = [_round_column(pairings, bots) for pairings in figures.pairings(results)]
    else:
        meeting = "against" if results.players == 2 else "at tables with"
        caption = f"Head to head: the row's win % {meeting} the column."
        rates = figures.head_to_head(results)
        columns = [_opponent_column(opponent, bots, rates) for opponent in bots]
    places = figures.places(results.standings)
    numbers = range(1, len(columns) + 1)
    headings = map(str, numbers) if results.stages and results.players == 2 else places
    headers = ["#", "Bot", *headings]
    rows = []
    for place, bot in zip(places, bots):
        rows.append([place, bot, *(column.get(bot, ".") for column in columns)])
    return caption, (headers, rows, "rl" + "r" * len(columns))


def _opponent_column(
    opponent: str, bots: list[str], rates: dict[tuple[str, str], float]
) -> dict[str, str]:
    """Return the win percentage of each bot that met this opponent."""
    return {bot: f"{100 * rates[bot, opponent]:.0f}" for bot in bots if (bot, opponent) in rates}


def _round_column(pairings: list[figures.Pairing], bots: list[str]) -> dict[str, str]:
    """Return each bot's cell for one round: its opponent's place in `bots`, and how it went."""
    cells = {}
    for pairing in pairings:
        for bot, opponent in zip(pairing.bots, reversed(pairing.bots)):
            if pairing.match:
                cells[bot] = f"{bots.index(opponent) + 1}{_result_sign(pairing, bot)}"
            else:
                cells[bot] = "bye"
    return cells


def _result_sign(pairing: figures.Pairing, bot: str) -> str:
    if pairing.through is None:
        return "="
    return "+" if pairing.through == bot else "-"


def _html_cells(tag: str, values: list[Any]) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)


def _with_interval(row: Standing, field: str) -> str:
    """Return one of a bot's figures as text, with its interval if it has one."""
    value = getattr(row, field)
    if value is None:
        return ""
    spec = ".1%" if isinstance(value, float) else ""
    text = format(value, spec)
    if interval := getattr(row, f"{field}_ci", None):
        low, high = interval
        text += f" ({low:{spec}} to {high:{spec}})"
    return text
