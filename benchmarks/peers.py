"""Measure the peers' rates, in decisions for each CPU second. Their start-up is not counted."""

import random
import time
from typing import Any


def open_spiel() -> float:
    """Play Pig to 100 between Python threshold bots in two ways, and return the better rate."""
    import pyspiel

    class Threshold(pyspiel.Bot):  # type: ignore[misc]
        def __init__(self, seat: int, points: int) -> None:
            super().__init__()
            self.seat = seat
            self.points = points
            self.decisions = 0

        def restart_at(self, state: Any) -> None:
            pass

        def step(self, state: Any) -> int:
            self.decisions += 1
            words = state.observation_string(self.seat).replace(",", "").split()
            score, turn = int(words[1 + self.seat]), int(words[5])
            return int(turn >= self.points or score + turn >= 100)

    game = pyspiel.load_game("pig")
    rng = random.Random(1)

    def python_loop(state: Any, bots: list[Threshold], seed: int) -> None:
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choice(state.legal_actions()))
            else:
                state.apply_action(bots[state.current_player()].step(state))

    rates = []
    for play in (python_loop, pyspiel.evaluate_bots):
        bots = [Threshold(0, 20), Threshold(1, 25)]
        began = time.process_time()
        for seed in range(6000):
            play(game.new_initial_state(), bots, seed)
        rates.append(sum(bot.decisions for bot in bots) / (time.process_time() - began))
    return max(rates)


def axelrod() -> float:
    """Return the rate of a round robin of four simple players, without self-play.

    The time includes working out the results.
    """
    import axelrod as axl

    players = [axl.Random(0.3), axl.Random(0.7), axl.GTFT(), axl.FirstByJoss()]
    edges = [(one, other) for other in range(4) for one in range(other)]
    turns = 200
    repetitions = 100
    began = time.process_time()
    tournament = axl.Tournament(players, turns=turns, repetitions=repetitions, edges=edges, seed=1)
    tournament.play(progress_bar=False)
    decisions = 2 * turns * repetitions * len(edges)
    return decisions / (time.process_time() - began)


def petting_zoo() -> float:
    """Return the rate of tic-tac-toe between two players that take the first free square."""
    from pettingzoo.classic import tictactoe_v3

    env = tictactoe_v3.env()
    decisions = 0
    began = time.process_time()
    for seed in range(3000):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            if is_over:
                env.step(None)
            else:
                env.step(int(observation["action_mask"].argmax()))
                decisions += 1
    return decisions / (time.process_time() - began)
