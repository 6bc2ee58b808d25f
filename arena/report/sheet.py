"""The sheet is one page to print for the family table. It says what scores, and when to bank."""

from arena.game.rules import Rules
from arena.report.templates import render
from arena.report.thresholds import banking_chart, chart_cells, scope_of_chart, take_over_chart
from arena.solver.cache import solution_to_show
from arena.solver.solution import Solution


def sheet_page(rules: Rules, players: int) -> str:
    """Return the sheet as a file. It has no chart if the rules are too large even to estimate."""
    return _sheet(rules, players, solution_to_show(rules), is_on_site=False, is_solving=False)


def site_sheet(
    rules: Rules, players: int, solution: Solution | None, token: str, is_solving: bool = False
) -> str:
    """Return the sheet with the site's menu. `token` is that of the game whose rules these are."""
    return _sheet(rules, players, solution, is_on_site=True, token=token, is_solving=is_solving)


def _sheet(rules: Rules, players: int, solution: Solution | None, **values: object) -> str:
    chart = None
    offers_chart = None
    estimated = False
    if solution:
        chart = chart_cells(banking_chart(solution, players), rules)
        if rules.take_over:
            offers_chart = chart_cells(take_over_chart(solution, players), rules)
        estimated = not solution.is_exact([0] * players)
    return render(
        "sheet.html",
        rules=rules,
        players=players,
        chart=chart,
        offers_chart=offers_chart,
        scope=scope_of_chart() if rules.take_over else "",
        estimated=estimated,
        **values,
    )
