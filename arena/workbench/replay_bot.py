"""Asking today's version of a bot about the positions of a stored game."""

from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import Any

from arena.config.choices import pick, pick_all
from arena.config.file import read_tournament
from arena.errors import InputError
from arena.game import moves
from arena.game.batch import positions_of
from arena.game.story import throws_of
from arena.hosting.batches import Batch
from arena.hosting.entrant import Entrant
from arena.hosting.faults import Breakdown
from arena.hosting.inside.seeding import seed_globals
from arena.hosting.seats import take_seat
from arena.store.games import StoredGame
from arena.text import count, fold, printable, printable_lines
from arena.tournament.notes import say
from arena.tournament.schedule import blocks_of
from arena.tournament.venue import Venue


def ask_again(
    game: StoredGame, choice: str, seat: int | None, isolation: str | None
) -> dict[str, Any]:
    """The game goes on as recorded, whatever the bot answers now. Its `rng` is what it was."""
    if isolation is None and game.run.setup.get("isolation") == "sandbox":
        say("Warning: this game was sandboxed. Without `--isolation sandbox`, the bot is not.")
    tournament, then = read_tournament(None), game.run.setup["bots_dir"]
    folder = Path(then) if then and Path(then).is_dir() else tournament.bots_dir
    with Venue(
        replace(tournament, rules=game.rules, bots_dir=folder, isolation=isolation or "none")
    ) as venue:
        bot = _today(venue, game, choice)
        place = _seat(game, bot, seat)
        deals = next(block.deals for block in blocks_of(game.match) if game.deal in block.deals)
        seated = tuple(replace(bot, name=name) for name in game.seated)
        batch = Batch(game.run.seed, game.match.stage, seated, game.rotation, deals)
        seating = batch.seating(game.rules, place)
        seed_globals(seating.seed)
        player, answers = take_seat(venue.host, seating), []
        try:
            player.load()
            for throw in throws_of(game.trace, game.rules):
                if throw.seat == place and throw.asked:
                    codes, forfeits = player.ask(
                        positions_of([throw.view], [game.deal - deals.start])
                    )
                    fault = forfeits[0][0] if forfeits else None
                    answers.append(
                        {
                            "position": repr(throw.view),
                            "then": throw.words(),
                            "now": "forfeit" if fault else moves.describe(throw.view, codes[0]),
                            "fault": fault and (fault.traceback or fault.message),
                        }
                    )
        except Breakdown as breakdown:
            fault = breakdown.fault
            raise InputError(f"{bot.name} failed: {fault.message}\n{fault.traceback}") from None
        finally:
            player.close()
    return {"game": game.id, "bot": bot.name, "seat": place + 1, "answers": answers}


def as_text(asked: dict[str, Any]) -> str:
    answers = asked["answers"]
    changed = [each for each in answers if each["now"] != each["then"]]
    lines = []
    for each in answers:
        if each in changed or each["fault"]:
            lines += [each["position"], f"    then: {each['then']}", f"    now:  {each['now']}"]
            lines += [indent(printable_lines(each["fault"]), "    ")] if each["fault"] else []
    faults = sum(bool(each["fault"]) for each in answers)
    where = f"{count(len(answers), 'position')} of game {asked['game']}"
    summary = (
        f"{asked['bot']} was asked about {where}: {len(changed)} changed, {count(faults, 'fault')}."
    )
    lines.append(printable(summary))
    if changed:
        lines.append(
            "Answers also change if the bot uses the global `random` or module-level state."
        )
    return "\n".join(lines)


def _today(venue: Venue, game: StoredGame, choice: str) -> Entrant:
    """An entrant of the game is rebuilt with the parameters that it had."""
    name = next((name for name in game.seated if fold(name) == fold(choice)), None)
    if not (recipe := game.run.setup["made_from"].get(name)) or choice.lower().endswith(".py"):
        return pick(venue, choice)[0]
    file = (venue.tournament.bots_dir or Path()) / recipe["location"]
    candidates = pick_all(venue, str(file)) if file.exists() else venue.roster.find(recipe["bot"])
    same = [bot for bot in candidates if bot.source.location == recipe["location"]] or candidates
    bot = next((bot for bot in same if bot.own_name == recipe["bot"]), same[0])
    return replace(bot, name=str(name), params=recipe["params"])


def _seat(game: StoredGame, bot: Entrant, seat: int | None) -> int:
    if seat is not None and 1 <= seat <= len(game.seated):
        return seat - 1
    recipes = [game.run.setup["made_from"].get(name, {}) for name in game.seated]
    for fits in (
        [name == bot.name for name in game.seated],
        [recipe.get("location") == bot.source.location for recipe in recipes],
        [recipe.get("bot") == bot.own_name for recipe in recipes],
    ):
        if seat is None and fits.count(True) == 1:
            return fits.index(True)
    seats = ", ".join(f"{at} for {name}" for at, name in enumerate(game.seated, start=1))
    raise InputError(f"Say whose positions {bot.name} should get, with --seat: {seats}.")
