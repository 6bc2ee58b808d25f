"""The season's table as text."""

from arena.report import tables
from arena.report.figures import give_or_take
from arena.stats.season import Season, Week
from arena.text import count, printable

_LEGEND = (
    "Season Elo is the mean over a bot's games; the first edition's field averages 1500. For each "
    "edition: the rank there and, in brackets, the rating of that version. * marks changed code, "
    "and - absence."
)


def as_table(season: Season) -> str:
    """As many of the latest editions as fit."""
    shown = len(season.editions)
    longest = min(max(len(row.bot) for row in season.standings), 24)
    while shown > 1 and tables.room(*_cells(season, shown)[:2], column=1) < longest:
        shown -= 1
    title = f"{count(len(season.editions), 'edition')}, {count(season.matches, 'match')}"
    if shown < len(season.editions):
        title += f"; the latest {shown} are shown"
    table = tables.plain(*_cells(season, shown), squeeze=1)
    return "\n\n".join(
        [printable(f"{season.name}, the season: {title}"), table, tables.paragraph(_LEGEND)]
    )


def as_markdown(season: Season) -> str:
    headers, rows, align = _cells(season, len(season.editions))
    table = tables.markdown([*headers[:1], *map(tables.escape_markdown, headers[1:])], rows, align)
    return f"{table}\n\n{tables.escape_markdown(_LEGEND)}"


def as_csv(season: Season) -> str:
    headers = ["rank", "bot", "elo", "elo_low", "elo_high", "games", *season.editions]
    rows = (
        [row.rank, row.bot, row.elo, *row.elo_ci, row.games, *(w and w.rank for w in row.weeks)]
        for row in season.standings
    )
    return tables.csv_lines([headers, *rows]).rstrip("\n")


OUTPUTS = {"table": as_table, "markdown": as_markdown, "csv": as_csv}


def _cells(season: Season, shown: int) -> tuple[list[str], tables.Rows, str]:
    headers = ["#", "Bot", "Season Elo", "Played", *map(printable, season.editions[-shown:])]
    rows = [
        [row.rank, row.bot, give_or_take(row.elo, row.elo_ci)]
        + [f"{sum(map(bool, row.weeks))}/{len(row.weeks)}", *map(_week, row.weeks[-shown:])]
        for row in season.standings
    ]
    return headers, rows, "rl" + "r" * (2 + shown)


def _week(week: Week | None) -> str:
    return f"{'*' if week.changed else ''}{week.rank} ({week.elo})" if week else "-"
