"""Every page of the live site shows this menu, in the visitor's language."""

from functools import cache
from typing import NamedTuple

from arena.language import _, speaking, wished


class Link(NamedTuple):
    path: str
    tab: str
    """A page marks its own link by this name, which is the same in every language."""
    label: str


class Menu(NamedTuple):
    language: str
    title: str
    links: tuple[Link, ...]
    own_page: str
    english_only: str
    """This is said on a page that has no translation."""


def wished_menu() -> Menu:
    """Return the menu in the visitor's language."""
    return _menu_in(wished.get())


@cache
def _menu_in(language: str) -> Menu:
    with speaking(language):
        return Menu(
            language=language,
            title=_("The site"),
            links=(
                Link("", "Ladder", _("Ladder")),
                Link("season", "Season", _("Season")),
                Link("play", "Play", _("Play")),
                Link("advise", "Score pad", _("Score pad")),
                Link("rules", "Rules", _("Rules")),
            ),
            own_page=_("My page"),
            english_only=_("This page is in English. Play, the score pad and the rules are not."),
        )
