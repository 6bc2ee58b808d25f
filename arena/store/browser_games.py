"""The site's games and score pads are stored, so that a reload or a restart loses none."""

import secrets
import time
from typing import Any, NamedTuple

from msgspec import Struct

from arena.errors import TooMany
from arena.game.entries import Entry
from arena.language import _
from arena.store.database import Database
from arena.store.models import pack, unpack

MAX_GAMES = 500
SAFE_SECONDS = 3600
"""An open game is not dropped for a new one until it has been left alone for this long."""


class BrowserGame(Struct):
    rules: dict[str, Any]
    names: list[str]
    bots: list[str]
    """Each seat has the name of a built-in bot here, or an empty name for a person."""
    key: bytes
    moves: bytes = b""
    shown: int = 0
    """This counts the throws that the people have seen, or the changes to a score pad."""
    entries: list[Entry] | None = None
    """A score pad has these, in place of a key and moves."""
    taps: tuple[str, ...] = ()
    """These are the ids of a score pad's latest changes, so that one sent twice counts once."""


class Listed(NamedTuple):
    token: str
    game: BrowserGame
    touched: float
    is_finished: bool


class BrowserGames:
    """This keeps each game under a token. Whoever knows the token can play in the game."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, game: BrowserGame) -> str:
        """Store a new game, and return its token.

        At the limit, a finished or abandoned game makes room for it.
        """
        token = secrets.token_hex(16)
        now = time.time()
        with self._db.transaction():
            ((stored,),) = self._db.rows("SELECT count(*) FROM browser_games")
            if stored >= MAX_GAMES and not self._drop_one(now - SAFE_SECONDS):
                raise TooMany(
                    _("The site has its limit of {n} open games. Try again later.", n=MAX_GAMES)
                )
            self._db.rows("INSERT INTO browser_games VALUES (?, ?, 0, ?)", token, now, pack(game))
        return token

    def find(self, token: str, finished: bool = True) -> BrowserGame | None:
        """Return the game with this token, if any. A finished one is found only if `finished`."""
        query = "SELECT game FROM browser_games WHERE token = ? AND finished <= ?"
        rows = self._db.rows(query, token, finished)
        return unpack(rows[0][0], BrowserGame) if rows else None

    def listed(self, token: str) -> Listed | None:
        """Return a game, when it last changed and whether it is finished, or None if it is gone."""
        query = "SELECT touched, finished, game FROM browser_games WHERE token = ?"
        rows = self._db.rows(query, token)
        if not rows:
            return None
        touched, finished, game = rows[0]
        return Listed(token, unpack(game, BrowserGame), touched, bool(finished))

    def update(self, token: str, before: BrowserGame, after: BrowserGame, finished: bool) -> bool:
        """Store `after` if the game is still as it was `before`, and return whether it was.

        Of two moves that arrive together, only the first is stored.
        """
        with self._db.transaction():
            if self.find(token) != before:
                return False
            query = "UPDATE browser_games SET touched = ?, finished = ?, game = ? WHERE token = ?"
            self._db.rows(query, time.time(), finished, pack(after), token)
        return True

    def _drop_one(self, abandoned_before: float) -> bool:
        """Delete the oldest game that is finished or abandoned. Return whether there was one."""
        query = (
            "DELETE FROM browser_games WHERE token = (SELECT token FROM browser_games"
            " WHERE finished OR touched < ? ORDER BY touched LIMIT 1) RETURNING 1"
        )
        return bool(self._db.rows(query, abandoned_before))
