"""This module fills in the templates of `page/`. Whatever goes into one is escaped."""

import re
import shlex
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from arena import language
from arena.report import charts, figures, menu, rules, season, summary
from arena.solver.round_cap import why_no_chances
from arena.text import count, printable_lines

_FOLDER = Path(__file__).parent / "page"


def render(template: str, /, **values: Any) -> str:
    return environment().get_template(template).render(**values)


@lru_cache(maxsize=1024)
def _breakable(name: str) -> Markup:
    """Mark up a name so that it wraps at brackets, underscores and dots rather than mid-word."""
    return Markup("<wbr>").join(re.split(r"(?=\()|(?<=[_.])", printable_lines(name)))


def _printable(value: Any) -> Any:
    """Spell out the control characters of a plain string. Markup and other values are unchanged."""
    if type(value) is str and not value.isprintable():
        return printable_lines(value)
    return value


@cache
def environment(*more: Path) -> jinja2.Environment:
    """Return Jinja's environment for `page/`, and for any `more` folders that build on it."""
    loader = jinja2.FileSystemLoader([_FOLDER, *more])
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
        optimized=False,  # Folding constants takes longer than it saves.
        auto_reload=False,  # Or each page would look at the file of each of its templates.
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}

    @cache
    def static(name: str) -> Markup:
        """Return the text of a style sheet or a script, to be put in a page as it is."""
        source, _path, _is_current = loader.get_source(templates, name)
        return Markup(source)

    templates.filters |= {
        "pct": language.percent,
        "num": language.number,
        "count": count,
        "breakable": _breakable,
        "quoted": shlex.quote,
        "as_typed": escape,
    }
    templates.globals |= {
        "static": static,
        "_": language._,
        "language": language,
        "charts": charts,
        "figures": figures,
        "wished_menu": menu.wished_menu,
        "rulebook": rules,
        "season_notes": season.notes,
        "why_no_chances": why_no_chances,
        "place_of": summary.place_of,
    }
    return templates
