"""The language of what players read. The translations are gettext catalogues in `locale/`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "da": "Dansk"}

spoken = ContextVar("language", default="en")
wished = ContextVar("wished language", default="en")
"""The language of the site's visitor. The menu follows it even on an English page."""

_DANISH_MARKS = str.maketrans(",.", ".,")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Make `language` the spoken language within the block."""
    token = spoken.set(language)
    try:
        yield
    finally:
        spoken.reset(token)


def _(text: str, /, **values: object) -> str:
    """Return `text` in the spoken language, with its `{names}` filled in.

    Where one English text needs two translations, a context tells them apart: `replay|Play`.
    """
    filled = {
        name: number(value) if isinstance(value, int) else value for name, value in values.items()
    }
    english = text.rpartition("|")[2]
    return catalogue(spoken.get()).get(text, english).format_map(filled)


def number(value: float, form: str = ",.0f") -> str:
    """Format a number with the spoken language's marks for thousands and decimals."""
    written = format(value, form)
    return written.translate(_DANISH_MARKS) if spoken.get() == "da" else written


def percent(share: float) -> str:
    """Format a share such as 0.125 as a percentage with one decimal, in the spoken language."""
    return number(share, ".1%")


@cache
def catalogue(language: str) -> dict[str, str]:
    """Return a language's translations, by their English text."""
    if language == "en":
        return {}
    import polib

    entries = polib.pofile(str(Path(__file__).parent / "locale" / f"{language}.po"))
    return {entry.msgid: entry.msgstr for entry in entries.translated_entries()}
