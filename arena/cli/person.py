"""Asking a person at the keyboard for a move."""

import re

import click

from arena.game import moves
from arena.game.bot import IllegalMove, Move, View
from arena.game.human import HumanGame, why_no_bank
from arena.game.scoring import Keep, spell
from arena.report.odds import advice, advice_text
from arena.solver.cache import solution_for
from arena.text import fold

HELP = (
    "Type the dice to keep, such as 155 or 1 5 5, or `all` for the most points.\n"
    "Add b to bank or t to throw on: 155b. `hint` shows the odds; `quit` leaves."
)
_ENTRY = re.compile(r"(all|[0-9][0-9\s,]*?)[\s,]*(b|bank|t|throw)?")


def ask_person(game: HumanGame) -> None:
    """Until a move has been made. Raises `EOFError` if the person leaves."""
    view, keep = game.view, None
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
                dice, keep = keep.dice, None
                return game.choose(dice, bank)
        except IllegalMove as error:
            click.echo(f"  No: {error}.")


def _read(prompt: str, view: View) -> str:
    while True:
        typed = fold(input(prompt))
        if typed in ("q", "quit", "exit"):
            raise EOFError
        if typed in ("h", "hint"):
            click.echo(_hint(view))
        elif typed in ("?", "help"):
            click.echo(HELP)
        else:
            return typed


def _understand(view: View, typed: str, keep: Keep | None) -> tuple[Keep, bool | None]:
    """Dice, a decision, or both. Typing dice again changes one's mind."""
    if keep and typed in ("b", "bank", "t", "throw"):
        return keep, typed[0] == "b"
    if not (entry := _ENTRY.fullmatch(typed)):
        choices = ", ".join("".join(map(str, each.dice)) for each in view.keeps)
        raise IllegalMove("type b or t" if keep else f"type the dice to keep: {choices}; or `help`")
    faces = view.keeps[0].dice if entry[1] == "all" else map(int, re.findall("[0-9]", entry[1]))
    chosen = view.keeps[moves.encode(view, Move(faces)) // 2]
    return chosen, entry[2][0] == "b" if entry[2] else None


def _hint(view: View) -> str:
    solution = solution_for(view.rules)
    if solution:
        return advice_text(advice(solution, view)[:8])
    keeps = (f"  {spell(keep.dice)}: {keep.points:,} points" for keep in view.keeps)
    return "\n".join(["These rules are too large to solve. You may keep:", *keeps])
