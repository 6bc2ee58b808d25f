"""The web page: one file with its styles, script and data inside."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from arena.display import charts, figures, rules, summary
from arena.display.odds import quarters
from arena.game.rules import Rules
from arena.results.league import Season
from arena.results.model import Results
from arena.solver.solution import Solution
from arena.text import count, printable_lines

MOST_IN_HEAT_MAP = 100
MOST_FAULTS_A_BOT = 5
MOST_THROWS = 2000
"""A longer game is left to `arena replay`."""

_FOLDER = Path(__file__).parent / "page"


def report_page(
    results: Results,
    outcome: Mapping[str, Any],
    games: Sequence[dict[str, Any]],
    solution: Solution | None,
    season: Season | None,
    edition: str | None,
) -> str:
    rows = results.standings
    bounds = [x for row in rows for x in (*row.win_rate_ci, *(row.adjusted_win_rate_ci or ()))]
    faults: dict[str, list[Any]] = {row.bot: [] for row in rows}
    for fault in outcome["faults"]:
        faults[fault["bot"]].append(fault)
    ratings = [w.elo for row in season.standings for w in row.weeks if w] if season else [1500]
    return _template("report.html").render(
        results=results,
        edition=edition,
        rules=Rules(**results.rules),
        profiles=outcome["profiles"],
        faults=faults,
        games=[game for game in games if len(game["throws"]) <= MOST_THROWS],
        line={row.bot: line for line, row in enumerate(rows, start=1)},
        scale=charts.Scale.covering([*bounds, 1 / results.players], (0.01, 0.02, 0.05, 0.1, 0.2)),
        rates=figures.head_to_head(results),
        stages=figures.pairings(results),
        optimal=solution and charts.optimal_banking(solution),
        level=solution and quarters(solution, 1),
        season=season,
        season_scale=charts.Scale.covering(ratings, (10, 25, 50, 100, 250, 1000)),
    )


def replay_page(game: dict[str, Any]) -> str:
    return _template("replay.html").render(games=[game | {"title": "game"}])


def _breakable(name: str) -> Markup:
    """A name that wraps at its brackets, underscores and dots before it wraps mid-word."""
    return Markup("<wbr>").join(re.split(r"(?=\()|(?<=[_.])", printable_lines(name)))


def _template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable_lines(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"pct": "{:.1%}".format, "num": "{:,.0f}".format, "count": count}
    environment.filters["breakable"] = _breakable
    environment.globals |= {
        "static": lambda name: Markup((_FOLDER / name).read_text(encoding="utf-8")),
        "charts": charts,
        "figures": figures,
        "rulebook": rules,
        "place_of": summary.place_of,
        "MOST_IN_HEAT_MAP": MOST_IN_HEAT_MAP,
        "MOST_FAULTS_A_BOT": MOST_FAULTS_A_BOT,
    }
    return environment
