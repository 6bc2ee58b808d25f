"""A tournament's results as text: table, Markdown or CSV."""

from collections.abc import Callable, Sequence
from dataclasses import fields

from wcwidth import wcswidth

from arena.report import figures, tables
from arena.report.bracket import draw_bracket
from arena.report.figures import give_or_take
from arena.stats.results import Results, Standing
from arena.text import count, printable

Column = tuple[str, Callable[[Standing], object]]

_NAMES: list[Column] = [
    ("\n#", lambda row: f"{row.rank}{'~' if row.close_to_next else ' '}".replace(" ", "\u00a0")),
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
        "Adjusted\nwin %",
        lambda r: give_or_take(r.adjusted_win_rate or 0, r.adjusted_win_rate_ci or (), 100),
    ),
    ("Adj.\nElo", lambda row: give_or_take(row.adjusted_elo or 0, row.adjusted_elo_ci or ())),
    ("Given\naway", lambda row: f"{row.given_away:.1%}"),
]
_FAULTS: list[Column] = [("\nFaults", lambda row: f"{row.faults:,}")]
_MAX_IN_SECOND_TABLE = 40
_MAX_MARKDOWN_COLUMNS = 22


def as_table(results: Results) -> str:
    real, adjusted = _marks(results) + _REAL, _ADJUSTED if results.analysed else []
    longest = min(max(wcswidth(printable(row.bot)) for row in results.standings), 30)
    groups = [real + adjusted + _FAULTS]
    if adjusted and tables.room(*_cells(results, groups[0])[:2], column=1) < longest:
        groups = [real + _FAULTS, adjusted]
    parts = [tables.paragraph(_title(results))]
    parts += [tables.plain(*_cells(results, group), squeeze=1) for group in groups]
    parts.append("\n".join(map(tables.paragraph, _legend(results))))
    if results.format == "knockout":
        parts.append(draw_bracket(figures.pairings(results)))
    elif second := _second_table(results):
        title, (headers, rows, align) = second
        if tables.room(headers, rows, column=1) >= min(longest, 16):
            parts += [title, tables.plain(headers, rows, align, squeeze=1)]
    return "\n\n".join(parts).replace("\u00a0", " ")


def as_markdown(results: Results) -> str:
    columns = _marks(results) + _REAL + (_ADJUSTED if results.analysed else []) + _FAULTS
    parts = [f"**{tables.escape_markdown(_title(results))}**"]
    parts += [tables.markdown(*_cells(results, columns))]
    parts += map(tables.escape_markdown, _legend(results))
    if second := _second_table(results):
        title, (headers, rows, align) = second
        if len(headers) <= _MAX_MARKDOWN_COLUMNS:
            parts += [title, tables.markdown(headers, rows, align)]
    return "\n\n".join(parts).replace("\u00a0", " ")


def as_csv(results: Results) -> str:
    rows = []
    for standing in results.standings:
        row: dict[str, object] = {}
        for name in (each.name for each in fields(Standing)):
            value = getattr(standing, name)
            if name.endswith("_ci"):
                row |= dict(zip((f"{name[:-3]}_low", f"{name[:-3]}_high"), value or (None, None)))
            else:
                row |= value if name == "marks" else {name: value}
        rows.append(row | {"estimated": results.estimated})
    rows += [
        dict.fromkeys(rows[0]) | {"bot": n, "note": "disqualified"} for n in results.disqualified
    ]
    return tables.csv_lines([list(rows[0]), *(list(row.values()) for row in rows)]).rstrip("\n")


OUTPUTS = {"table": as_table, "markdown": as_markdown, "csv": as_csv, "json": Results.to_json}


def _title(results: Results) -> str:
    sizes = f"{count(len(results.standings), 'bot')}, {count(results.games, 'game')}"
    table = f", {results.players} at a table" if results.players > 2 else ""
    return f"{results.name}: {results.format}, {sizes}{table}, seed {results.seed}"


def _marks(results: Results) -> list[Column]:
    def column(label: str) -> Column:
        return f"\n{printable(label)}", lambda row: figures.marks_of(results, row)[label]

    return [column(label) for label in figures.marks_of(results, results.standings[0])]


def _cells(results: Results, columns: Sequence[Column]) -> tuple[list[str], tables.Rows, str]:
    headers = [header for header, _ in [*_NAMES, *columns]]
    if all(header.startswith("\n") for header in headers):
        headers = [header.strip() for header in headers]
    headers = [f"\u00a0{header}" if header.startswith("\n") else header for header in headers]
    rows = [[cell(row) for _, cell in [*_NAMES, *columns]] for row in results.standings]
    return headers, rows, "rl" + "r" * len(columns)


def _legend(results: Results) -> list[str]:
    lines = [f"{figures.ranked_by(results)} ± is the 95% interval."]
    if any(row.close_to_next for row in results.standings):
        lines[0] += " ~ means not significantly different from the next."
    if results.analysed:
        lines.append(
            "Adjusted: with the dice's luck taken out. "
            "Given away: win chance lost to mistakes, per game."
            + (" Both rest on estimated chances." if results.estimated else "")
        )
    lines += filter(None, [figures.why_elo_is_wide(results)])
    if results.disqualified:
        lines.append(f"Disqualified: {', '.join(results.disqualified)}.")
    return lines + [f"* {row.bot} is {row.note}." for row in results.standings if row.note]


def _second_table(results: Results) -> tuple[str, tuple[list[str], tables.Rows, str]] | None:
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
