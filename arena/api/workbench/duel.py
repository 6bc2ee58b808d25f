"""Playing two bots until it is clear which is better."""

from collections.abc import Sequence
from dataclasses import replace

from arena.api.workbench.evaluate import keys_at, on_equal_terms
from arena.api.workbench.session import Session
from arena.arguments import argument
from arena.config.file import MAX_GAMES_A_MATCH
from arena.config.parsing import Value
from arena.entrants.choices import BotChoice, pick
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.stats.outcomes import Duel
from arena.tournament.formats.in_stages import UntilDecided
from arena.tournament.spec import ChosenFormat, RunSpec

MARGIN = 0.005
MAX_GAMES = 1_000_000


def duel(
    session: Session,
    choices: tuple[BotChoice, BotChoice],
    against: Sequence[BotChoice],
    margin: float | str,
) -> Duel:
    """Play two bots until it is clear which is better, for at most the settings' `games`.

    `against` fills a larger table. At a table of two, each of the bots plays those instead.
    """
    settings = session.settings
    share = _read_margin(margin)
    is_apart = bool(against) and settings.players == 2
    if is_apart:
        pairs = on_equal_terms(pick(session.finder, *choices), session.rivals((), against))
        tables = [table for pair in pairs for table in pair]
        _refuse_repeated_opponent([table[1] for table in tables[::2]])
        a = tables[0][0].name
        b = tables[1][0].name
    else:
        tables = [session.fill_table(choices, against)]
        a = tables[0][0].name
        b = tables[0][1].name
    format_ = UntilDecided([keys_at(table) for table in tables], share, settings.games)
    spec = RunSpec.at_tables("duel", settings, tables).with_settings(same_dice=is_apart)
    finished = session.play(replace(spec, format=ChosenFormat("duel", lambda _: format_)))
    session.remark_on(finished)
    results = finished.view.results
    value, (low, high), even, decided = format_.decision(finished.tallies)
    winner = None
    if low > even:
        winner = a
    elif high < even:
        winner = b
    first = results.standing(a)
    second = results.standing(b)
    outcome = Duel(
        a=a,
        b=b,
        winner=winner,
        decided=decided,
        win_rate=value,
        win_rate_ci=(low, high),
        adjusted=results.analysed,
        margin=share,
        games=results.games,
        wins=(first.wins, second.wins),
        faults=(first.faults, second.faults),
        seed=results.seed,
        players=settings.players,
        estimated=results.estimated,
    )
    if not is_apart:
        return outcome
    # The bots never met, so what was decided is the gain of one over the other.
    return replace(
        outcome,
        against=tuple(table[1].name for table in tables[::2]),
        win_rate=first.win_rate if first.adjusted_win_rate is None else first.adjusted_win_rate,
        win_rate_ci=first.adjusted_win_rate_ci or first.win_rate_ci,
        gain=value,
        gain_ci=(low, high),
    )


def _refuse_repeated_opponent(opponents: Sequence[Entrant]) -> None:
    keys = [opponent.key for opponent in opponents]
    for opponent in opponents:
        if keys.count(opponent.key) > 1:
            raise InputError(
                f"{argument('against')} names {opponent.name} twice. Name it once, or seat both "
                f"copies at a larger table with {argument('players')}."
            )


def read_max_games(max_games: int | str | None) -> int | None:
    """Return the most games that a duel may play, as a checked value for the settings' `games`."""
    if max_games is None:
        return None
    return Value.of(max_games, argument("max_games")).whole(1, MAX_GAMES_A_MATCH)


def _read_margin(margin: float | str) -> float:
    """Return a margin such as 0.005 or "0.5%" as a share of the games."""
    written = Value.of(margin, argument("margin"))
    if isinstance(margin, str) and margin.endswith("%"):
        share = Value.of(margin[:-1], written.label).decimal() / 100
    else:
        share = written.decimal()
    if not 0 < share < 0.5:
        raise written.mistake("Give a share of the games, above 0 and below half: 0.005 or 0.5%.")
    return share
