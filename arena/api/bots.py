"""Trying, comparing and improving bots from a script. None of these stores a run."""

from __future__ import annotations  # So that `help` shows the aliases, and not all their parts.

from collections.abc import Mapping
from typing import Any

from arena.analysis.review import Review
from arena.api.workbench import check as checking
from arena.api.workbench import duel as dueling
from arena.api.workbench import evaluate as evaluating
from arena.api.workbench import review as reviewing
from arena.api.workbench import tune as tuning
from arena.api.workbench.ranges import Written
from arena.api.workbench.session import open_session
from arena.entrants.choices import BotChoice, pick
from arena.errors import InputError
from arena.files import Location
from arena.game.limits import IsolationName
from arena.game.rules import Rules
from arena.stats.outcomes import Check, Duel, Evaluation, Tuning

Against = BotChoice | list[BotChoice] | None


def duel(
    a: BotChoice,
    b: BotChoice,
    rules: Rules | Location = Rules(),
    *,
    players: int | None = None,
    against: Against = None,
    margin: float | str = dueling.MARGIN,
    max_games: int = dueling.MAX_GAMES,
    seed: int | str | None = None,
    workers: int | None = None,
    isolation: IsolationName | None = None,
) -> Duel:
    """Play until one bot is shown to be better, or any difference to be below `margin`.

    Nothing is stored.

    Args:
        a: A bot's name, file, class or instance, or `(bot, params)`.
        b: The other bot, likewise.
        rules: A `Rules`, a preset's name, or a tournament file for its rules, limits and bots.
        players: How many sit at the table. By default 2, or what the tournament file says.
        against: A bot or a list of bots. At a table of two, `a` and `b` each play these on the same
            dice. At a larger one, they are repeated to fill the other seats; by default `Optimal`.
        margin: An edge over an even win rate that counts as none, such as 0.005 or "0.5%".
        max_games: Give up after this many.
        seed: The same seed gives the same dice. Without one, it is drawn.
        workers: How many batches are played at once. By default, one for each core.
        isolation: `process`, `sandbox`, `wasm` or `none`. The default is a sandbox for others'
            code, and else `process`. A script's own class can only play with `none`, in the
            script's process, and that is then the default.

    Raises:
        InputError: A bot cannot be found or does not load, or an argument is wrong.
    """
    others = _as_list(against)
    games = dueling.read_max_games(max_games)
    keys: dict[str, Any] = {"games": games, "players": players, "isolation": isolation}
    with open_session(rules, [a, b, *others], seed=seed, workers=workers, **keys) as session:
        return dueling.duel(session, (a, b), others, margin)


def evaluate(
    bot: BotChoice,
    against: Against = None,
    *,
    field: Against = None,
    rules: Rules | Location = Rules(),
    players: int | None = None,
    games: int = evaluating.GAMES,
    seed: int | str | None = None,
    workers: int | None = None,
    isolation: IsolationName | None = None,
) -> Evaluation:
    """Play a fixed number of games against a field, and take out the luck.

    With the same seed, every bot meets the same dice, seats and opponents' random numbers.

    Args:
        bot: Anything that `duel` takes.
        against: A bot or a list of bots, repeated to fill the table. By default `Optimal`.
        field: In place of `against`, bots or groups that the opponents are drawn evenly from.
        rules: A `Rules`, a preset's name, or a tournament file for its rules, limits and bots.
        players: How many sit at the table. By default 2, or what the tournament file says.
        games: Rounded up so that the bot has each seat equally often.
        seed: The same seed gives the same dice. Without one, it is drawn.
        workers: How many batches are played at once. By default, one for each core.
        isolation: As in `duel`.
    """
    others = _as_list(against)
    keys: dict[str, Any] = {"games": games, "players": players, "isolation": isolation}
    bots = [bot, *others, *_as_list(field)]
    with open_session(rules, bots, seed=seed, workers=workers, **keys) as session:
        rivals = session.rivals(others, _field(field))
        evaluated = evaluating.evaluate(session, pick(session.finder, bot), rivals)
        session.remark_on(evaluated.finished)
    return evaluated.evaluations[0]


def tune(
    bot: BotChoice,
    params: Mapping[str, Written],
    against: Against = None,
    *,
    field: Against = None,
    rules: Rules | Location = Rules(),
    players: int | None = None,
    trials: int | None = None,
    games: int = tuning.GAMES,
    seed: int | str | None = None,
    workers: int | None = None,
    isolation: IsolationName | None = None,
) -> Tuning:
    """Search for the parameters that win most, then play them against the starting ones.

    It needs the extra `[tune]`. After a kill, the same call resumes.

    Args:
        bot: Anything that `duel` takes. The parameters that it has are the starting ones.
        params: For each one to tune, `(low, high)`, `(low, high, step)` or a list of choices; or
            text as for `--param`.
        against: A bot or a list of bots, repeated to fill the table. By default `Optimal`.
        field: As in `evaluate`.
        rules: A `Rules`, a preset's name, or a tournament file for its rules, limits and bots.
        players: How many sit at the table. By default 2, or what the tournament file says.
        trials: How many sets of values to try. By default it grows with the parameters.
        games: How many each trial has.
        seed: The same seed gives the same search. Without one, it is drawn.
        workers: How many batches are played at once. By default, one for each core.
        isolation: As in `duel`.
    """
    others = _as_list(against)
    keys: dict[str, Any] = {"games": games, "players": players, "isolation": isolation}
    bots = [bot, *others, *_as_list(field)]
    with open_session(rules, bots, seed=seed, workers=workers, **keys) as session:
        return tuning.tune(session, bot, params, others, trials, _field(field))


def check(
    bot: BotChoice,
    *,
    rules: Rules | Location = Rules(),
    players: int | None = None,
    games: int = checking.GAMES,
    seed: int | str = checking.SEED,
    isolation: IsolationName | None = None,
) -> Check:
    """Try a bot against the built-in ones, as `arena check` does. `assert check(bot)` is a test.

    Args:
        bot: Anything that `duel` takes.
        rules: A `Rules`, a preset's name, or a tournament file for its rules, limits and bots.
        players: How many sit at the table. By default 2, or what the tournament file says.
        games: How many to play.
        seed: The same seed gives the same dice.
        isolation: As in `duel`.
    """
    keys: dict[str, Any] = {"games": games, "players": players, "isolation": isolation}
    with open_session(rules, [bot], seed=seed, workers=None, **keys) as session:
        first, *others = checking.check(session, bot)
    if others:
        raise InputError(f"{bot} holds several bots. Name one, as in {bot}:{first.bot}.")
    return first


def review(
    bot: BotChoice,
    against: Against = None,
    *,
    rules: Rules | Location = Rules(),
    players: int | None = None,
    games: int = reviewing.GAMES,
    top: int = reviewing.TOP,
    seed: int | str = reviewing.SEED,
    workers: int | None = None,
    isolation: IsolationName | None = None,
) -> Review:
    """Price a bot's mistakes, as `arena review` does.

    Args:
        bot: Anything that `duel` takes.
        against: A bot or a list of bots, repeated to fill the table. By default `Optimal`.
        rules: A `Rules`, a preset's name, or a tournament file for its rules, limits and bots.
        players: How many sit at the table. By default 2, or what the tournament file says.
        games: How many to play.
        top: How many of its costliest habits to list.
        seed: The same seed gives the same dice.
        workers: How many batches are played at once. By default, one for each core.
        isolation: As in `duel`.
    """
    others = _as_list(against)
    keys: dict[str, Any] = {"games": games, "players": players, "isolation": isolation}
    with open_session(rules, [bot, *others], seed=seed, workers=workers, **keys) as session:
        return reviewing.review(session, bot, others, top)


def _field(field: Against) -> list[BotChoice]:
    """Return the bots of `field=` as a list, and refuse a field that is given but empty."""
    if field is not None and not _as_list(field):
        raise InputError("field= has no bots.")
    return _as_list(field)


def _as_list(bots: Against) -> list[BotChoice]:
    """Return no bot, one or several as a list. A tuple is several, unless it is `(bot, params)`."""
    if bots is None:
        return []
    if isinstance(bots, list):
        return bots
    if isinstance(bots, tuple):
        is_bot_with_params = len(bots) == 2 and isinstance(bots[1], dict)
        if not is_bot_with_params:
            return list(bots)
    return [bots]
