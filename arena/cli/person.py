"""Asking a person at the keyboard for a move."""

import re

import click

from arena.game import moves
from arena.game.bot import IllegalMove, Move, Offer, Position, View
from arena.game.human import HumanGame, why_no_bank
from arena.game.scoring import Keep, spell
from arena.game.story import describe_offer
from arena.report.odds import advice, advice_text, offer_advice
from arena.solver.cache import solution_to_show
from arena.solver.round_cap import why_no_chances
from arena.text import fold

HELP = (
    "Type the dice to keep, such as 155 or 1 5 5, or `all` for the most points.\n"
    "Add b to bank or t to throw on: 155b. `hint` shows the odds; `quit` leaves."
)
_OFFER_HELP = (
    "Type y to begin your turn with these points at stake and these dice to throw, or n to begin\n"
    "as usual. `hint` shows the odds; `quit` leaves."
)
_ENTRY = re.compile(r"(all|[0-9][0-9\s,]*?)[\s,]*(b|bank|t|throw)?")


def ask_person(game: HumanGame) -> None:
    """Ask the person until a legal move has been made. Raises `EOFError` if the person leaves."""
    view = game.view
    keep = None
    while True:
        if keep is None:
            typed = _read("Keep: ", view)
        else:
            typed = _read(f"Bank {view.total(keep):,} or throw {keep.dice_left}? [b/t] ", view)
        try:
            keep, bank = _understand(view, typed, keep)
            if bank is None and not view.can_bank(keep):
                click.echo(f"  Throwing on, since {why_no_bank(view, keep)}.")
                bank = False
            if bank is not None:
                dice = keep.dice
                keep = None  # If the move is refused, the person is asked for the dice again.
                game.choose(dice, bank)
                return
        except IllegalMove as error:
            click.echo(f"  No: {error}.")


def ask_about_offer(game: HumanGame, offer: Offer) -> None:
    """Ask the person until the offer is answered. Raises `EOFError` if the person leaves."""
    while True:
        typed = _read(f"Take over {describe_offer(offer)}? [y/n] ", offer)
        if typed in ("y", "yes", "n", "no"):
            game.play(moves.encode_answer(typed.startswith("y")))
            return
        click.echo("  No: type y or n; or `help`.")


def _read(prompt: str, view: Position) -> str:
    """Return the next line that is typed, after answering any request for a hint or for help."""
    while True:
        typed = fold(input(prompt))
        if typed in ("q", "quit", "exit"):
            raise EOFError
        if typed in ("h", "hint"):
            click.echo(_hint(view))
        elif typed in ("?", "help"):
            click.echo(_OFFER_HELP if isinstance(view, Offer) else HELP)
        else:
            return typed


def _understand(view: View, typed: str, keep: Keep | None) -> tuple[Keep, bool | None]:
    """Return the dice to keep and whether to bank, which is None if that was not typed.

    `keep` is what the person has chosen already, if anything. Typing dice again replaces it.
    """
    if keep and typed in ("b", "bank", "t", "throw"):
        return keep, typed.startswith("b")
    entry = _ENTRY.fullmatch(typed)
    if not entry:
        if keep:
            raise IllegalMove("type b or t")
        choices = ", ".join("".join(map(str, legal.dice)) for legal in view.keeps)
        raise IllegalMove(f"type the dice to keep: {choices}; or `help`")
    dice, decision = entry.groups()
    if dice == "all":
        faces = view.keeps[0].dice
    else:
        faces = tuple(int(digit) for digit in re.findall("[0-9]", dice))
    chosen = view.keeps[moves.encode(view, Move(faces)) // 2]  # Each keep has two codes.
    if not decision:
        return chosen, None
    return chosen, decision.startswith("b")


def _hint(view: Position) -> str:
    """Return the best moves with their odds, or just the legal keeps if there is no solution."""
    solution = solution_to_show(view.rules)
    reason = why_no_chances(view.rules) or "These rules are too large to solve."
    if isinstance(view, Offer):
        return advice_text(offer_advice(solution, view)) if solution else reason
    if solution:
        return advice_text(advice(solution, view)[:8])
    keeps = (f"  {spell(keep.dice)}: {keep.points:,} points" for keep in view.keeps)
    return "\n".join([f"{reason} You may keep:", *keeps])
