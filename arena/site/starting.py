"""What the pages that start a game and a score pad share: the rules, and the earlier games."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from flask import request

from arena.game.human import HumanGame
from arena.game.rules import Rules
from arena.report.replay import result_of
from arena.site import house_rules
from arena.site.players import open_game, played_games
from arena.site.visits import visit
from arena.store.browser_games import BrowserGame, Listed


class EarlierGame(NamedTuple):
    token: str
    when: datetime
    verdict: str
    """It is empty while the game is unfinished."""
    players: str


def starting_page(
    game_of: Callable[[BrowserGame], HumanGame], after: BrowserGame | None = None
) -> dict[str, Any]:
    """Return the values for either page. It offers the rules of `after`, or of the latest game."""
    played = played_games()
    unfinished = open_game()
    if after is None and played:
        after = played[0].game
    rules = Rules(**after.rules) if after else visit().settings.rules
    open_token = ""
    token_and_names = None
    if unfinished:
        open_token, stored = unfinished
        token_and_names = (open_token, game_of(stored).names)
    return {
        "rule_sets": house_rules.rule_sets(),
        "rule_fields": house_rules.fields(),
        "chosen_rules": house_rules.form_for(rules) | request.form.to_dict(),
        "unfinished": token_and_names,
        "earlier": [
            _earlier_game(listed, game_of(listed.game))
            for listed in played
            if listed.token != open_token
        ],
    }


def _earlier_game(listed: Listed, game: HumanGame) -> EarlierGame:
    when = datetime.fromtimestamp(listed.touched, UTC)
    if not listed.is_finished:
        return EarlierGame(listed.token, when, "", ", ".join(game.names))
    return EarlierGame(listed.token, when, *result_of(game.names, game.state))
