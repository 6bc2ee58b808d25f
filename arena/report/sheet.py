"""One page to print for the family table: what scores, and when to bank."""

from arena.game.rules import Rules
from arena.report.odds import banking_chart, chart_cells
from arena.report.templates import render
from arena.solver.cache import solution_for


def sheet_page(rules: Rules, players: int, rules_page: str = "") -> str:
    """Without the chart if the rules are too large even for estimates. It links to `rules_page`."""
    solution = solution_for(rules)
    return render(
        "sheet.html",
        rules=rules,
        rules_page=rules_page,
        players=players,
        chart=solution and chart_cells(banking_chart(solution, players)),
        estimated=solution and not solution.is_exact([0] * players),
    )
