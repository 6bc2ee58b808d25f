"""Filling in the templates of `page/`. Whatever goes into one is escaped."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from arena.report import charts, figures, rules, summary
from arena.text import count, printable_lines

_FOLDER = Path(__file__).parent / "page"
_KEPT = Path(__file__).parent / "__pycache__"


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling takes a tenth of a second, so the result is kept where Python keeps its own."""

    def __init__(self) -> None:
        super().__init__(str(_KEPT))
        self._options = jinja2.__version__ + Path(__file__).read_text(encoding="utf-8")

    def get_source_checksum(self, source: str) -> str:
        """The options below are compiled in too."""
        return super().get_source_checksum(self._options + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # A damaged file is as good as none.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            _KEPT.mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


def _breakable(name: str) -> Markup:
    """A name that wraps at its brackets, underscores and dots before it wraps mid-word."""
    return Markup("<wbr>").join(re.split(r"(?=\()|(?<=[_.])", printable_lines(name)))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        bytecode_cache=_Compiled(),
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
    }
    return environment
