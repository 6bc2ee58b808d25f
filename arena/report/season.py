"""This module shows the season's table as text."""

from collections import defaultdict
from collections.abc import Mapping

from arena.report import tables
from arena.report.figures import give_or_take
from arena.stats.season import Season, SeasonRow, Week
from arena.text import count, listed, printable

_LEGEND = (
    "Season Elo is the mean over a bot's games; the first edition's main field averages 1500. "
    "For each edition: the rank there and, in brackets, that version's rating over the whole "
    "season. * marks changed code, and - marks an edition that the bot missed."
)
ALL_EDITIONS_COUNT = (
    "The season's rules or table size have changed, so it is ranked by the points of all its "
    "editions. An edition gives the percentage of its field that did not rank above the bot, and a "
    "missed one gives nothing."
)


def notes(season: Season) -> list[str]:
    """Return what a reader of the table must know about this season."""
    lines = []
    if season.left_out:
        lines.append(left_out_line(season))
    if any(row.yardstick for row in season.standings):
        lines.append("A yardstick plays to be compared with. It takes no rank and no points.")
    if season.groups:
        lines.append(groups_line(season.groups))
    if len(season.editions) == 1:
        lines.append("With one edition, the ranks are that edition's.")
    if season.adjusted:
        lines.append("The ratings are without luck, since the latest edition is ranked that way.")
    if season.best_editions:
        lines.append(
            f"Ranked by the points of each bot's best {count(season.best_editions, 'edition')}. "
            "An edition gives the percentage of its field that did not rank above the bot."
        )
    if season.disqualified:
        lines.append(f"Disqualified: {', '.join(season.disqualified)}.")
    return lines


def groups_line(groups: Mapping[str, int]) -> str:
    """Say which groups of bots never met. `groups` maps each bot to the number of its group."""
    members = defaultdict[int, list[str]](list)
    for bot, group in groups.items():
        members[group].append(bot)
    first_groups = sorted(members)[:10]
    listing = "; ".join(listed(sorted(members[group])) for group in first_groups)
    return f"These {len(members)} groups never met, so ranks hold only within a group: {listing}."


def left_out_line(season: Season) -> str:
    """Say which editions the season's rating leaves out, and what follows for the ranks."""
    if season.by_points and not season.best_editions:
        return (
            f"{ALL_EDITIONS_COUNT} Season Elo only breaks ties, and leaves out the editions that "
            f"are unlike the latest: {listed(season.left_out, most=20)}."
        )
    return (
        "Left out of Season Elo, since the latest edition has other rules or another table size: "
        f"{', '.join(season.left_out)}. The ranks stand."
    )


def _legend(season: Season) -> list[str]:
    """Return the paragraphs below the table: what its signs mean, and the notes on this season."""
    signs = _LEGEND
    if season.best_editions:
        signs += " x marks an edition that does not count."
    if any(week and week.stand_in for row in season.standings for week in row.weeks):
        signs += " s marks an edition in which an earlier version stood in."
    if any(row.close_to_next for row in season.standings):
        signs += " ~ means that Season Elo is too close to call with the next rank."
    return [signs, *notes(season)]


def as_table(season: Season) -> str:
    """Return the season's table for the terminal, with as many of the latest editions as fit."""
    shown = _editions_that_fit(season)
    title = f"{season.name}, the season: "
    title += f"{count(len(season.editions), 'edition')}, {count(season.matches, 'match')}"
    if season.left_out:
        title += " under the latest rules"
    if shown < len(season.editions):
        title += "; the latest is shown" if shown == 1 else f"; the latest {shown} are shown"
    table = tables.plain(*_cells(season, shown), squeeze=1)
    legend = "\n".join(map(tables.paragraph, _legend(season)))
    return "\n\n".join([printable(title), table, legend]).replace("\u00a0", " ")


def _editions_that_fit(season: Season) -> int:
    """Return how many editions leave room for the bots' names. One is shown in any case."""
    name_width = min(max(len(_name_cell(row)) for row in season.standings), 24)
    shown = 1
    while shown < len(season.editions):
        headers, rows, _ = _cells(season, shown + 1)
        if tables.room(headers, rows, column=1) < name_width:
            break
        shown += 1
    return shown


def _name_cell(row: SeasonRow) -> str:
    return f"{row.bot} (yardstick)" if row.yardstick else row.bot


def as_markdown(season: Season) -> str:
    headers, rows, align = _cells(season, len(season.editions))
    rank_header, *other_headers = headers
    headers = [rank_header, *map(tables.escape_markdown, other_headers)]
    table = tables.markdown(headers, rows, align)
    legend = map(tables.escape_markdown, _legend(season))
    return "\n\n".join([table, *legend]).replace("\u00a0", " ")


def as_csv(season: Season) -> str:
    """Return the season as CSV, with a bot's rank in each edition. The disqualified come last."""
    headers = ["rank", "bot", "elo", "elo_low", "elo_high", "games", *season.editions]
    if season.best_editions:
        headers.append("points")
    if season.disqualified:
        headers.append("note")
    no_figures = [None] * (len(headers) - 3)
    headers += ["close_to_next", "yardstick"]
    if season.by_points and not season.best_editions:
        headers.append("points")  # The columns that such a season had before keep their places.
    rows = [_csv_row(season, row) for row in season.standings]
    for bot in season.disqualified:
        cells = [None, bot, *no_figures, "disqualified"]
        rows.append([*cells, *[None] * (len(headers) - len(cells))])
    return tables.csv_lines([headers, *rows]).rstrip("\n")


def _csv_row(season: Season, row: SeasonRow) -> list[object]:
    elo_low, elo_high = row.elo_ci or (None, None)
    cells: list[object] = [row.rank, row.bot, row.elo, elo_low, elo_high, row.games]
    cells += [week.rank if week else None for week in row.weeks]
    if season.best_editions:
        cells.append(row.points)
    if season.disqualified:
        cells.append(None)  # Only the disqualified have a note.
    cells += [row.close_to_next, row.yardstick]
    if season.by_points and not season.best_editions:
        cells.append(row.points)
    return cells


OUTPUTS = {"table": as_table, "markdown": as_markdown, "csv": as_csv}


def _cells(season: Season, shown: int) -> tuple[list[str], tables.Rows, str]:
    """Return the table's headers, rows and alignment, with the latest `shown` editions."""
    headers = ["#", "Bot"]
    if season.by_points:
        headers.append("Points")
    headers += ["Season Elo", "Played", *map(printable, season.editions[-shown:])]
    rows = [_table_row(season, row, shown) for row in season.standings]
    return headers, rows, "rl" + "r" * (len(headers) - 2)


def _table_row(season: Season, row: SeasonRow, shown: int) -> list[object]:
    cells: list[object] = [tables.rank_cell(row.rank, row.close_to_next), _name_cell(row)]
    if season.by_points:
        cells.append("-" if row.points is None else row.points)
    if row.elo is not None and row.elo_ci:
        cells.append(give_or_take(row.elo, row.elo_ci))
    else:
        cells.append("-")
    played = sum(week is not None for week in row.weeks)
    cells.append(f"{played}/{len(row.weeks)}")
    cells += map(_edition_cell, row.weeks[-shown:])
    return cells


def _edition_cell(week: Week | None) -> str:
    """Return a bot's rank and rating in one edition, with the signs that the legend explains."""
    if week is None:
        return "-"
    not_counted = "" if week.counts else "x"
    changed = "*" if week.changed else ""
    stand_in = "s" if week.stand_in else ""
    rank = "" if week.rank is None else week.rank
    rating = "" if week.elo is None else f" ({week.elo})"
    return f"{not_counted}{changed}{stand_in}{rank}{rating}".strip() or "played"
