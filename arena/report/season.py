"""The season's table as text."""

from collections import defaultdict
from collections.abc import Mapping

from arena.report import tables
from arena.report.figures import give_or_take
from arena.stats.season import Season, Week
from arena.text import count, listed, printable

_LEGEND = (
    "Season Elo is the mean over a bot's games; the first edition's main field averages 1500. "
    "For each edition: the rank there and, in brackets, that version's rating over the whole "
    "season. * marks changed code, and - absence."
)


def notes(season: Season) -> list[str]:
    """What a reader of the table must know of this season."""
    lines = [left_out_line(season)] if season.left_out else []
    if season.groups:
        lines.append(groups_line(season.groups))
    if len(season.editions) == 1:
        lines.append("With one edition, the ranks are that edition's.")
    if season.adjusted:
        lines.append("The ratings are without luck, as the latest edition's ranks do.")
    if season.best_editions:
        lines.append(
            f"Ranked by the points of each bot's best {count(season.best_editions, 'edition')}. "
            "An edition gives the percentage of its field that did not rank above the bot."
        )
    if season.disqualified:
        lines.append(f"Disqualified: {', '.join(season.disqualified)}.")
    return lines


def groups_line(groups: Mapping[str, int]) -> str:
    members = defaultdict[int, list[str]](list)
    for bot, group in groups.items():
        members[group].append(bot)
    listing = "; ".join(listed(sorted(bots)) for _, bots in sorted(members.items())[:10])
    return f"These {len(members)} groups never met, so ranks hold only within a group: {listing}."


def left_out_line(season: Season) -> str:
    return (
        "Left out of Season Elo, for other rules or tables than the latest: "
        f"{', '.join(season.left_out)}. The ranks stand."
    )


def _legend(season: Season) -> str:
    legend = _LEGEND + (" x marks an edition that does not count." if season.best_editions else "")
    is_close = any(row.close_to_next for row in season.standings)
    return legend + (" ~ means not significantly different from the next." if is_close else "")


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
    legend = "\n".join(map(tables.paragraph, [_legend(season), *notes(season)]))
    return "\n\n".join([printable(f"{season.name}, the season: {title}"), table, legend]).replace(
        "\u00a0", " "
    )


def as_markdown(season: Season) -> str:
    headers, rows, align = _cells(season, len(season.editions))
    table = tables.markdown([*headers[:1], *map(tables.escape_markdown, headers[1:])], rows, align)
    return "\n\n".join(
        [table, *map(tables.escape_markdown, [_legend(season), *notes(season)])]
    ).replace("\u00a0", " ")


def as_csv(season: Season) -> str:
    headers = ["rank", "bot", "elo", "elo_low", "elo_high", "games", *season.editions]
    rows: list[list[object]] = [
        [row.rank, row.bot, row.elo, *(row.elo_ci or (None, None)), row.games]
        + [week and week.rank for week in row.weeks]
        + ([row.points] if season.best_editions else [])
        for row in season.standings
    ]
    headers += ["points"] if season.best_editions else []
    if season.disqualified:
        rows = [[*row, None] for row in rows]
        rows += [
            [None, n, *[None] * (len(headers) - 2), "disqualified"] for n in season.disqualified
        ]
        headers.append("note")
    close = [row.close_to_next for row in season.standings] + [None] * len(season.disqualified)
    headers, rows = [*headers, "close_to_next"], [[*row, each] for row, each in zip(rows, close)]
    return tables.csv_lines([headers, *rows]).rstrip("\n")


OUTPUTS = {"table": as_table, "markdown": as_markdown, "csv": as_csv}


def _cells(season: Season, shown: int) -> tuple[list[str], tables.Rows, str]:
    points = ["Points"] if season.best_editions else []
    headers = [
        "#",
        "Bot",
        *points,
        "Season Elo",
        "Played",
        *map(printable, season.editions[-shown:]),
    ]
    rows = [
        [tables.rank_cell(row.rank, row.close_to_next), row.bot, *(row.points for _ in points)]
        + [give_or_take(row.elo, row.elo_ci) if row.elo is not None and row.elo_ci else "-"]
        + [f"{sum(map(bool, row.weeks))}/{len(row.weeks)}", *map(_week, row.weeks[-shown:])]
        for row in season.standings
    ]
    return headers, rows, "rl" + "r" * (len(headers) - 2)


def _week(week: Week | None) -> str:
    if week is None:
        return "-"
    rating = "" if week.elo is None else f" ({week.elo})"
    return f"{'' if week.counts else 'x'}{'*' if week.changed else ''}{week.rank}{rating}"
