"""A tournament's results as text: table, Markdown or CSV."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from html import escape
from typing import Any

from wcwidth import wcswidth

from arena.report import figures, tables
from arena.report.bracket import draw_bracket
from arena.report.figures import give_or_take
from arena.stats.results import PlainResults, Standing
from arena.text import count, printable

Column = tuple[str, Callable[[Standing], object]]

_NAMES: list[Column] = [
    ("\n#", lambda row: tables.rank_cell(row.rank, row.close_to_next)),
    ("\nBot", lambda row: f"{row.bot} *" if row.note else row.bot),
]
_REAL: list[Column] = [
    ("\nWon", lambda row: f"{row.wins:,}"),
    ("\nDrawn", lambda row: f"{row.draws:,}"),
    ("\nLost", lambda row: f"{row.losses:,}"),
    ("\nWin %", lambda row: give_or_take(row.win_rate, row.win_rate_ci, 100)),
    ("\nElo", lambda row: give_or_take(row.elo, row.elo_ci)),
]
_ADJUSTED: list[Column] = [
    (
        "Without luck\nwin %",
        lambda r: give_or_take(r.adjusted_win_rate or 0, r.adjusted_win_rate_ci or (), 100),
    ),
    (
        "Without luck\nElo",
        lambda row: give_or_take(row.adjusted_elo or 0, row.adjusted_elo_ci or ()),
    ),
    ("\nWasted", lambda row: figures.wasted(row.wasted)),
]
_FAULTS: list[Column] = [("\nFaults", lambda row: f"{row.faults:,}")]
_MAX_IN_SECOND_TABLE = 40
_MAX_MARKDOWN_COLUMNS = 22


def as_table(results: PlainResults) -> str:
    real, adjusted = _marks(results) + _REAL, _ADJUSTED if results.analysed else []
    longest = min(max(wcswidth(printable(row.bot)) for row in results.standings), 30)
    groups = [real + adjusted + _FAULTS]
    if adjusted and tables.room(*_cells(results, groups[0])[:2], column=1) < longest:
        groups = [real + _FAULTS, adjusted]
    parts = [tables.paragraph(title(results))]
    parts += [tables.plain(*_cells(results, group), squeeze=1) for group in groups]
    parts.append("\n".join(map(tables.paragraph, _legend(results))))
    if results.format == "knockout":
        parts.append(draw_bracket(figures.pairings(results)))
    elif second := _second_table(results):
        caption, (headers, rows, align) = second
        if tables.room(headers, rows, column=1) >= min(longest, 16):
            parts += [caption, tables.plain(headers, rows, align, squeeze=1)]
    return "\n\n".join(parts).replace("\u00a0", " ")


def as_markdown(results: PlainResults) -> str:
    columns = _marks(results) + _REAL + (_ADJUSTED if results.analysed else []) + _FAULTS
    parts = [f"**{tables.escape_markdown(title(results))}**"]
    parts += [tables.markdown(*_cells(results, columns))]
    parts += map(tables.escape_markdown, _legend(results))
    if second := _second_table(results):
        caption, (headers, rows, align) = second
        if len(headers) <= _MAX_MARKDOWN_COLUMNS:
            parts += [caption, tables.markdown(headers, rows, align)]
    return "\n\n".join(parts).replace("\u00a0", " ")


def as_csv(results: PlainResults) -> str:
    rows = []
    for standing in results.standings:
        row: dict[str, object] = {}
        for name in (each.name for each in fields(Standing) if each.name != "wasted"):
            value = getattr(standing, name)
            if name.endswith("_ci"):
                row |= dict(zip((f"{name[:-3]}_low", f"{name[:-3]}_high"), value or (None, None)))
            else:
                row |= value if name == "marks" else {name: value}
        rows.append(row | {"estimated": results.estimated, "wasted": standing.wasted})
    rows += [
        dict.fromkeys(rows[0]) | {"bot": n, "note": "disqualified"} for n in results.disqualified
    ]
    return tables.csv_lines([list(rows[0]), *(list(row.values()) for row in rows)]).rstrip("\n")


def as_html(results: PlainResults) -> str:
    """For a notebook."""
    columns = ["games", "win_rate", "elo"]
    columns += (["adjusted_win_rate", "wasted"] if results.analysed else []) + ["faults"]
    marks = list(results.standings[0].marks)
    head = _tagged("th", [name.replace("_", " ") for name in ("rank", "bot", *marks, *columns)])
    rows = (
        _tagged("td", [row.rank, row.bot, *(f"{row.marks.get(name, 0):g}" for name in marks)])
        + _tagged("td", [_with_interval(row, name) for name in columns])
        for row in results.standings
    )
    title = f"{results.name}: {results.format}, {results.games:,} games"
    title += ", with estimated chances" if results.estimated else ""
    title += f". Disqualified: {', '.join(results.disqualified)}" if results.disqualified else ""
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(title)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody><tr>{'</tr><tr>'.join(rows)}</tr></tbody></table>"
    )


OUTPUTS = {"table": as_table, "markdown": as_markdown, "csv": as_csv, "json": PlainResults.to_json}


def main_cells(results: PlainResults) -> tuple[list[str], tables.Rows, str]:
    """With one figure of each kind."""
    is_adjusted = results.rank_by != "win_rate"
    rate, elo = _ADJUSTED[:2] if is_adjusted else _REAL[-2:]
    columns = [
        *_marks(results),
        ("\nWithout luck" if is_adjusted else rate[0], rate[1]),
        ("\nElo", elo[1]),
    ]
    return _cells(results, columns + _ADJUSTED[2:] * results.analysed)


def footnotes(results: PlainResults) -> list[str]:
    lines = [f"Disqualified: {', '.join(results.disqualified)}."] if results.disqualified else []
    return lines + [f"* {row.bot} is {row.note}." for row in results.standings if row.note]


def title(results: PlainResults) -> str:
    sizes = f"{count(len(results.standings), 'bot')}, {count(results.games, 'game')}"
    table = f", {results.players} at a table" if results.players > 2 else ""
    return f"{results.name}: {results.format}, {sizes}{table}, seed {results.seed}"


def _marks(results: PlainResults) -> list[Column]:
    def column(label: str) -> Column:
        return f"\n{printable(label)}", lambda row: figures.marks_of(results, row)[label]

    return [column(label) for label in figures.marks_of(results, results.standings[0])]


def _cells(results: PlainResults, columns: Sequence[Column]) -> tuple[list[str], tables.Rows, str]:
    headers = [header for header, _ in [*_NAMES, *columns]]
    if all(header.startswith("\n") for header in headers):
        headers = [header.strip() for header in headers]
    headers = [f"\u00a0{header}" if header.startswith("\n") else header for header in headers]
    rows = [[cell(row) for _, cell in [*_NAMES, *columns]] for row in results.standings]
    return headers, rows, "rl" + "r" * len(columns)


def _legend(results: PlainResults) -> list[str]:
    lines = [f"{figures.ranked_by(results)} ± is the 95% interval."]
    if any(row.close_to_next for row in results.standings):
        lines[0] += " ~ means not significantly different from the next."
    if results.analysed:
        lines.append(
            "Without luck: what is left when the dice's part is taken out. "
            "Wasted: the share of its chances to win that mistakes cost it, forfeits apart."
            + (" Both rest on estimated chances." if results.estimated else "")
        )
    return lines + footnotes(results)


def _second_table(results: PlainResults) -> tuple[str, tuple[list[str], tables.Rows, str]] | None:
    """Round by round where there are rounds, and otherwise head to head."""
    names = [row.bot for row in results.standings]
    if len(names) > _MAX_IN_SECOND_TABLE:
        return None
    if results.stages and results.players == 2:
        title = "Round by round: the opponent's #, then + for a win, = for a draw or - for a loss."
        columns = [_round(stage, names) for stage in figures.pairings(results)]
    else:
        title = "Head to head: the row's win % " + (
            "against the column." if results.players == 2 else "at tables with the column."
        )
        rates = figures.head_to_head(results)
        columns = [{a: f"{100 * rates[a, b]:.0f}" for a in names if (a, b) in rates} for b in names]
    rows = [
        [n, bot, *(column.get(bot, ".") for column in columns)] for n, bot in enumerate(names, 1)
    ]
    headers = ["#", "Bot", *(str(n + 1) for n in range(len(columns)))]
    return title, (headers, rows, "rl" + "r" * len(columns))


def _round(stage: list[figures.Pairing], names: list[str]) -> dict[str, str]:
    cells = {}
    for pairing in stage:
        for bot, other in zip(pairing.bots, reversed(pairing.bots)):
            sign = "=" if pairing.through is None else "+" if pairing.through == bot else "-"
            cells[bot] = f"{names.index(other) + 1}{sign}" if pairing.match else "bye"
    return cells


def _tagged(tag: str, values: list[Any]) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)


def _with_interval(row: Standing, name: str) -> str:
    value, interval = getattr(row, name), getattr(row, f"{name}_ci", None)
    form = ".1%" if isinstance(value, float) else ""
    spread = f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else ""
    return "" if value is None else f"{value:{form}}{spread}"
