"""Commands for single games: watching a stored one, and playing a new one."""

from pathlib import Path

import click

from arena.cli import options
from arena.events import note
from arena.files import shown, write_page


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
    help="Ask today's version of this bot again; by default in this process.",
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
    from arena.report import replay, report, viewer
    from arena.solver.cache import solution_for
    from arena.store.games import find_game
    from arena.workbench.replay_bot import replay_bot

    unused = {"--html": html} if bot else {"--seat": seat, "--isolation": isolation}
    for flag in (flag for flag, value in unused.items() if value is not None):
        note(f"Warning: {flag} has no effect {'with' if bot else 'without'} --bot.")
    with options.open_store(store) as stored:
        found = find_game(stored, game)
    if bot:
        answers = replay_bot(found, options.store_path(store), bot, seat, isolation)
        options.show(output, answers, answers.__str__)
        return
    rules = found.run.setup.rules
    solution = solution_for(rules)
    if html is None:
        told = replay.story_of(found.id, found.seated, rules, found.trace, solution)
        options.show(output, told, lambda: replay.as_text(told))
        note(*replay.forfeit_lines(found))
        return
    page = Path(html) if html else options.store_path(store).parent / f"game-{found.id}.html"
    write_page(page, report.replay_page(viewer.viewer_game(found, {}, solution)))
    click.echo(shown(page))


@click.command()
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option(
    "--player", "people", multiple=True, metavar="NAME", help="A person; repeat for more."
)
@options.rules
@options.seed
@options.store
def play(
    bots: tuple[str, ...],
    people: tuple[str, ...],
    setting: str | None,
    seed: str | None,
    store: Path | None,
) -> None:
    """Play a game yourself. With no bot named, one person meets Grandma."""
    from arena.cli.keyboard import play_game

    if not bots and len(people) < 2:
        bots = ("Grandma",)
    play_game(people or ("You",), bots, setting, seed, store)
