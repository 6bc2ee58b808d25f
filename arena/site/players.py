"""What the pages for players share: the visitor's language, and the game that they have open."""

import re
from contextlib import ExitStack
from typing import Any

from flask import Response, abort, g, make_response, redirect, request
from werkzeug.wrappers import Response as BaseResponse

from arena.errors import InputError
from arena.game.bot import IllegalMove, View
from arena.game.human import HumanGame, may_stop, why_no_bank
from arena.language import LANGUAGES, _, speaking, wished
from arena.site.visits import visit
from arena.store.browser_games import BrowserGame, Listed
from arena.text import printable, unused_name

MAX_NAME = 30
_TRANSLATED = ("play", "pad", "rules")
"""The blueprints whose pages follow the visitor's language."""
_YEAR = 365 * 24 * 3600
_MAX_PLAYED = 20
"""A browser remembers so many of its games, and as many score pads."""


def speak() -> None:
    """Takes the language of `?lang=`, or else the one last asked for, or else the browser's.

    The pages for players are in it, and so is the refusal of an address that has no page. The other
    pages have only their menu in it.
    """
    browser = (tag.split("-")[0].lower() for tag, weight in request.accept_languages if weight)
    wishes = request.args.get("lang"), request.cookies.get("arena-lang"), *browser, "en"
    language = next(each for each in wishes if each in LANGUAGES)
    is_unknown = request.args.get("lang", "en") not in LANGUAGES
    g.speaking = ExitStack()
    g.speaking.callback(wished.reset, wished.set(language))
    if request.blueprint in (*_TRANSLATED, None) or is_unknown:
        g.speaking.enter_context(speaking(language))
    if is_unknown:
        abort(400, _("The languages are {codes}.", codes=_(" and ").join(LANGUAGES)))


def remember_language(response: Response) -> Response:
    response.vary.update(("Accept-Language", "Cookie"))
    if request.args.get("lang") in LANGUAGES:
        _remember(response, "lang", request.args["lang"])
    return response


def stop_speaking(error: BaseException | None) -> None:
    g.pop("speaking", ExitStack()).close()


def seated(names: list[str]) -> list[str]:
    if max(map(len, names), default=0) > MAX_NAME:
        raise InputError(_("A name can have at most {n} characters.", n=MAX_NAME))
    taken = set[str]()
    return [unused_name(printable(name), taken) for name in names]


def begin(game: BrowserGame, folder: str) -> Response:
    """Store it, lead to it, and have the browser remember it."""
    visit().site.new_games.count()
    token = visit().store.browser_games.add(game)
    response = make_response(redirect(f"{folder}/{token}", 303))
    return played_here(token, _remember(response, str(request.blueprint), token))


def played_here(token: str, answer: str | BaseResponse) -> Response:
    """Has the browser remember that it played this game. The server keeps no such list."""
    others = [each for each in _played_tokens() if each != token]
    tokens = ".".join([token, *others][:_MAX_PLAYED])
    return _remember(make_response(answer), f"{request.blueprint}-played", tokens)


def played_games() -> list[Listed]:
    """Returns the games or score pads that this browser has played, the latest first."""
    found = map(visit().store.browser_games.listed, _played_tokens())
    is_pad = request.blueprint == "pad"
    return [each for each in found if each and is_pad == (each.game.entries is not None)]


def _played_tokens() -> list[str]:
    remembered = request.cookies.get(f"arena-{request.blueprint}-played", "")
    return re.findall("[0-9a-f]{32}", remembered)[:_MAX_PLAYED]


def adopted(token: str, page: str) -> Response:
    """A browser with no open game remembers one that it was given the address of."""
    response = make_response(page)
    return response if open_game() else _remember(response, str(request.blueprint), token)


def stored_game(token: str, *, is_pad: bool | None = None) -> BrowserGame:
    game = visit().store.browser_games.find(token)
    if game is None or is_pad not in (None, game.entries is not None):
        abort(404, _("There is no such game. Old ones make room for new ones."))
    return game


def open_game() -> tuple[str, BrowserGame] | None:
    """The one that this browser remembers for this blueprint, unless it is over."""
    token = request.cookies.get(f"arena-{request.blueprint}", "")
    game = visit().store.browser_games.find(token, finished=False)
    return (token, game) if game else None


def chosen_move(game: HumanGame, bank: bool) -> int:
    """The move that the form makes, by the places of the dice that it marks."""
    view, marked = game.view, request.form.getlist("keep", type=int)
    faces = tuple(face for at, face in enumerate(view.dice) if at in marked)
    if faces not in (keep.dice for keep in view.keeps):
        raise InputError(_("Keep at least one scoring die. Every kept die must score."))
    try:
        return game.code_of(faces, bank)
    except IllegalMove as error:
        raise InputError(_("No: {reason}.", reason=error)) from None


def keeps_for_the_page(view: View) -> dict[str, dict[str, Any]]:
    """By the dice as digits."""
    return {
        "".join(map(str, keep.dice)): {
            "total": view.total(keep),
            "left": keep.dice_left,
            "may_stop": may_stop(view, keep),
            "no_bank": "" if view.can_bank(keep) else why_no_bank(view, keep),
        }
        for keep in view.keeps
    }


def worth_showing(view: View, ranked: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of the stops that score nothing, only the best is shown, and only if it may be made."""
    keeps = {keep.dice: keep for keep in view.keeps}
    void = [move for move in ranked if move["bank"] and not view.can_bank(keeps[move["keep"]])]
    return [move for move in ranked if move not in void[bool(view.rules.bust_penalty) :]]


def _remember(response: Response, name: str, value: str) -> Response:
    response.set_cookie(f"arena-{name}", value, _YEAR, httponly=True, samesite="Lax")
    return response
