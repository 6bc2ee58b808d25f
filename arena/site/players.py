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
"""The pages of these blueprints follow the visitor's language."""
_YEAR = 365 * 24 * 3600
_MAX_PLAYED = 20
"""A browser remembers so many of its games, and as many score pads."""


def speak() -> None:
    """Take the language of `?lang=`, or else the one last asked for, or else the browser's.

    The pages for players are in it, and so is the refusal of an address that has no page. The other
    pages have only their menu in it.
    """
    accepted = (tag.split("-")[0].lower() for tag, weight in request.accept_languages if weight)
    wishes = (request.args.get("lang"), request.cookies.get("arena-lang"), *accepted, "en")
    language = next(wish for wish in wishes if wish in LANGUAGES)
    is_unknown = request.args.get("lang", "en") not in LANGUAGES
    g.speaking = ExitStack()
    reset_token = wished.set(language)
    g.speaking.callback(wished.reset, reset_token)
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
    """Return the names made printable and distinct. Raises `InputError` if one is too long."""
    if max(map(len, names), default=0) > MAX_NAME:
        raise InputError(_("A name can have at most {n} characters.", n=MAX_NAME))
    taken = set[str]()
    return [unused_name(printable(name), taken) for name in names]


def begin(game: BrowserGame, folder: str) -> Response:
    """Store a new game, redirect to it, and have the browser remember it."""
    visit().site.new_games.count()
    token = visit().store.browser_games.add(game)
    response = make_response(redirect(f"{folder}/{token}", 303))
    return played_here(token, _remember(response, str(request.blueprint), token))


def played_here(token: str, answer: str | BaseResponse) -> Response:
    """Have the browser remember that it played this game. The server keeps no such list."""
    others = [other for other in _played_tokens() if other != token]
    tokens = ".".join([token, *others][:_MAX_PLAYED])
    return _remember(make_response(answer), f"{request.blueprint}-played", tokens)


def played_games() -> list[Listed]:
    """Return the games or score pads that this browser has played, the latest first."""
    played = map(visit().store.browser_games.listed, _played_tokens())
    wants_pads = request.blueprint == "pad"
    return [listed for listed in played if listed and _is_pad(listed.game) == wants_pads]


def _is_pad(game: BrowserGame) -> bool:
    return game.entries is not None


def _played_tokens() -> list[str]:
    remembered = request.cookies.get(f"arena-{request.blueprint}-played", "")
    return re.findall("[0-9a-f]{32}", remembered)[:_MAX_PLAYED]


def remember_if_none_is_open(token: str, page: str) -> Response:
    """Answer with the page, and make its game the browser's open one unless it has another."""
    response = make_response(page)
    if open_game():
        return response
    return _remember(response, str(request.blueprint), token)


def stored_game(token: str, *, is_pad: bool | None = None) -> BrowserGame:
    """Return the game or score pad, or answer 404. With `is_pad`, it must be of that kind."""
    game = visit().store.browser_games.find(token)
    if game is None or (is_pad is not None and _is_pad(game) != is_pad):
        abort(404, _("There is no such game. Old ones make room for new ones."))
    return game


def open_game() -> tuple[str, BrowserGame] | None:
    """Return the token and the game that this browser has open here, unless the game is over."""
    token = request.cookies.get(f"arena-{request.blueprint}", "")
    game = visit().store.browser_games.find(token, finished=False)
    return (token, game) if game else None


def chosen_move(game: HumanGame, bank: bool) -> int:
    """Return the code of the form's move. The form marks the kept dice by their places."""
    view = game.view
    marked = request.form.getlist("keep", type=int)
    faces = tuple(face for place, face in enumerate(view.dice) if place in marked)
    if faces not in (keep.dice for keep in view.keeps):
        raise InputError(_("Keep at least one scoring die. Every kept die must score."))
    try:
        return game.encoded_move(faces, bank)
    except IllegalMove as error:
        raise InputError(_("No: {reason}.", reason=error)) from None


def keeps_for_the_page(view: View) -> dict[str, dict[str, Any]]:
    """Return what the page's script needs to know of each keep, by its dice written as digits."""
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
    """Return the ranked moves without the stops that score nothing.

    Such a stop may be made under a bust penalty, so then the best of them stays.
    """
    keeps = {keep.dice: keep for keep in view.keeps}
    void = [move for move in ranked if move["bank"] and not view.can_bank(keeps[move["keep"]])]
    hidden = void[1:] if view.rules.bust_penalty else void
    return [move for move in ranked if move not in hidden]


def _remember(response: Response, name: str, value: str) -> Response:
    response.set_cookie(f"arena-{name}", value, _YEAR, httponly=True, samesite="Lax")
    return response
