"""Trying, comparing and improving bots from a script. None of these stores a run."""

from __future__ import annotations  # So that `help` shows the aliases, and not all their parts.

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from msgspec.structs import asdict

from arena.analysis.review import Review
from arena.config.choices import BotChoice, pick, with_isolation_for
from arena.config.file import read_settings
from arena.errors import InputError
from arena.events import note
from arena.files import Location
from arena.game.limits import IsolationName
from arena.game.rules import Rules
from arena.report import coaching, summary
from arena.stats.outcomes import Check, Duel, Evaluation, Tuning
from arena.workbench import check as checking
from arena.workbench import duel as dueling
from arena.workbench import evaluate as evaluating
from arena.workbench import review as reviewing
from arena.workbench import tune as tuning
from arena.workbench.ranges import Written
from arena.workbench.session import Session, open_session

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
        against: A bot or a list of bots, repeated to fill the other seats. By default `Optimal`.
        margin: An edge over an even win rate that counts as none, such as 0.005 or "0.5%".
        max_games: Give up after this many.
        seed: The same seed gives the same dice. Without one, it is drawn.
        workers: How many batches are played at once. By default, one for each core.
        isolation: `process`, `sandbox` or `none`. A script's own class can only play with `none`,
            in the script's process, and that is then the default.

    Raises:
        InputError: A bot cannot be found or does not load, or an argument is wrong.
    """
    others = _listed(against)
    keys = {"games": dueling.read_max_games(max_games), "players": players, "isolation": isolation}
    with _session([a, b, *others], rules, seed, workers, keys) as session:
        outcome, finished = dueling.duel(session, (a, b), others, margin)
    note(*summary.fault_lines(finished.outcome.faults, None))
    return outcome


def evaluate(
    bot: BotChoice,
    against: Against = None,
    *,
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
        rules: A `Rules`, a preset's name, or a tournament file for its rules, limits and bots.
        players: How many sit at the table. By default 2, or what the tournament file says.
        games: Rounded up so that the bot has each seat equally often.
        seed: The same seed gives the same dice. Without one, it is drawn.
        workers: How many batches are played at once. By default, one for each core.
        isolation: As in `duel`.
    """
    others, keys = _listed(against), {"games": games, "players": players, "isolation": isolation}
    with _session([bot, *others], rules, seed, workers, keys) as session:
        found = evaluating.evaluate(
            session, pick(session.finder, bot), session.opponents(1, others)
        )
    note(*summary.fault_lines(found.finished.outcome.faults, None))
    return found.evaluations[0]


def tune(
    bot: BotChoice,
    params: Mapping[str, Written],
    against: Against = None,
    *,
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
        params: For each one to tune, `(low, high)` or a list of choices; or text as for `--param`.
        against: A bot or a list of bots, repeated to fill the table. By default `Optimal`.
        rules: A `Rules`, a preset's name, or a tournament file for its rules, limits and bots.
        players: How many sit at the table. By default 2, or what the tournament file says.
        trials: How many sets of values to try. By default it grows with the parameters.
        games: How many each trial has.
        seed: The same seed gives the same search. Without one, it is drawn.
        workers: How many batches are played at once. By default, one for each core.
        isolation: As in `duel`.
    """
    others, keys = _listed(against), {"games": games, "players": players, "isolation": isolation}
    with _session([bot, *others], rules, seed, workers, keys) as session:
        return tuning.tune(session, bot, params, others, trials)


def check(
    bot: BotChoice,
    *,
    rules: Rules | Location = Rules(),
    players: int | None = None,
    games: int = 400,
    seed: int | str = "check",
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
    keys = {"games": games, "players": players, "isolation": isolation}
    with _session([bot], rules, seed, None, keys) as session:
        found, *others = checking.check(session, bot)
    if others:
        raise InputError(f"{bot} holds several bots. Name one, as in {bot}:{found.bot}.")
    row, profiles = found.finished.results.standing(found.bot), found.finished.outcome.profiles
    rivals, own = [name for name in profiles if name != found.bot], profiles[found.bot]
    return Check(
        bot=found.bot,
        games=row.games,
        win_rate=row.win_rate,
        faults=tuple(found.faults),
        void_stops=own.void,
        sure_losses=own.sure_loss,
        text="\n".join(coaching.check_lines(row, rivals, own, found.faults, None)),
    )


def review(
    bot: BotChoice,
    against: Against = None,
    *,
    rules: Rules | Location = Rules(),
    players: int | None = None,
    games: int = 2000,
    top: int = 5,
    seed: int | str = "review",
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
    others, keys = _listed(against), {"games": games, "players": players, "isolation": isolation}
    with _session([bot, *others], rules, seed, workers, keys) as session:
        found, finished = reviewing.review(session, bot, others, top)
    note(*summary.fault_lines(finished.outcome.faults, None))
    return _PrintableReview(**asdict(found))


class _PrintableReview(Review):
    def __str__(self) -> str:
        return coaching.review_text(self, None)


def _listed(against: Against) -> list[BotChoice]:
    """A tuple is a list of bots too, unless it is `(bot, params)`."""
    if isinstance(against, tuple) and not (len(against) == 2 and isinstance(against[1], dict)):
        return list(against)
    return against if isinstance(against, list) else [] if against is None else [against]


@contextmanager
def _session(
    bots: list[BotChoice],
    rules: Rules | Location,
    seed: object,
    workers: int | None,
    keys: dict[str, Any],
) -> Iterator[Session]:
    settings = read_settings(rules, **keys)
    settings = with_isolation_for(bots, settings, keys["isolation"] is not None)
    settings = replace(settings, seed=None if seed is None else str(seed), workers=workers)
    with open_session(settings, stored=False) as session:
        yield session
