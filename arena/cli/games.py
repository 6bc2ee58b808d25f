"""Commands for single games: watching a stored one, and playing a new one."""

from pathlib import Path

import click

from arena.cli import options
from arena.files import shown
from arena.news import note


@click.command()
@click.argument("game")
@click.option(
    "--html",
    is_flag=False,
    flag_value="",
    metavar="[PATH]",
    help="Write the game as a page; by default beside the store.",
)
@click.option(
    "--bot",
    metavar="BOT|FILE",
    help="Ask today's version of this bot again, and show what it prints.",
)
@click.option(
    "--seat", type=int, help="With --bot: whose positions, from 1, if the name does not say."
)
@options.isolation
@options.store
@options.output()
def replay(
    game: str,
    html: str | None,
    bot: str | None,
    seat: int | None,
    isolation: str | None,
    store: Path | None,
    output: str,
) -> None:
    """Show a stored game throw by throw.

    GAME is an id such as 7.12.305: run, match and game. 12.305 is in the latest tournament.
    """
    from arena.api.workbench.replay_bot import replay_bot
    from arena.course.opening import history_of_run
    from arena.report import replay, report, viewer
    from arena.report.saving import write_page
    from arena.solver.cache import solution_to_show
    from arena.solver.round_cap import why_no_chances
    from arena.store.games import find_game

    if not bot and seat is not None:
        note("Warning: --seat has no effect without --bot.")
    if not bot and isolation is not None:
        note("Warning: --isolation has no effect without --bot.")
    with options.open_store(store) as stored:
        stored_game = find_game(stored, game)
        labels = history_of_run(stored, stored_game.run).games_of(stored_game.run).labels
    asked = {}
    if bot:
        answers = replay_bot(stored_game, labels, options.store_path(store), bot, seat, isolation)
        if html is None:
            options.show(output, answers, lambda: str(answers))
            return
        asked = {"asked": answers.for_the_viewer()}
    rules = stored_game.run.setup.rules
    solution = solution_to_show(rules)
    if html is None:
        names = [labels[key] for key in stored_game.seated]
        story = replay.story_of(stored_game.id, names, rules, stored_game.trace, solution)
        options.show(output, story, lambda: replay.as_text(story))
        note(*replay.forfeit_lines(stored_game, labels))
        if reason := why_no_chances(rules):
            note(reason)
        return
    page = Path(html) if html else options.store_path(store).parent / f"game-{stored_game.id}.html"
    viewed = viewer.viewer_game(stored_game, labels, solution) | asked
    write_page(page, report.replay_page(viewed))
    click.echo(shown(page))


@click.command()
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option(
    "--player", "people", multiple=True, metavar="NAME", help="A person; repeat for more."
)
@options.rules
@options.seed
@options.isolation
@options.store
def play(
    bots: tuple[str, ...],
    people: tuple[str, ...],
    setting: str | None,
    seed: str | None,
    isolation: str | None,
    store: Path | None,
) -> None:
    """Play a game yourself. With no bot named, one person meets Grandma."""
    from arena.cli.keyboard import play_game

    if not bots and len(people) < 2:
        bots = ("Grandma",)
    play_game(people or ("You",), bots, setting, seed, isolation, store)
