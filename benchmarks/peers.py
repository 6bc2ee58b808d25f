"""The peers' rates, in decisions for each CPU second. Their start-up is not counted."""

import random
import time
from typing import Any


def open_spiel() -> float:
    """Pig to 100 between two Python threshold bots, by the faster of two ways to drive it."""
    import pyspiel

    class Threshold(pyspiel.Bot):  # type: ignore[misc]
        def __init__(self, seat: int, points: int) -> None:
            super().__init__()
            self.seat, self.points, self.decisions = seat, points, 0

        def restart_at(self, state: Any) -> None:
            pass

        def step(self, state: Any) -> int:
            self.decisions += 1
            words = state.observation_string(self.seat).replace(",", "").split()
            score, turn = int(words[1 + self.seat]), int(words[5])
            return int(turn >= self.points or score + turn >= 100)

    game, rng = pyspiel.load_game("pig"), random.Random(1)

    def python_loop(state: Any, bots: list[Threshold], seed: int) -> None:
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choice(state.legal_actions()))
            else:
                state.apply_action(bots[state.current_player()].step(state))

    rates = []
    for play in (python_loop, pyspiel.evaluate_bots):
        bots, began = [Threshold(0, 20), Threshold(1, 25)], time.process_time()
        for seed in range(6000):
            play(game.new_initial_state(), bots, seed)
        rates.append(sum(bot.decisions for bot in bots) / (time.process_time() - began))
    return max(rates)


def axelrod() -> float:
    """A round robin of four simple players, without self-play, results included."""
    import axelrod as axl

    players = [axl.Random(0.3), axl.Random(0.7), axl.GTFT(), axl.FirstByJoss()]
    edges = [(one, other) for other in range(4) for one in range(other)]
    began = time.process_time()
    axl.Tournament(players, turns=200, repetitions=100, edges=edges, seed=1).play(
        progress_bar=False
    )
    return 2 * 200 * 100 * len(edges) / (time.process_time() - began)


def petting_zoo() -> float:
    """Tic-tac-toe between two players that take the first free square."""
    from pettingzoo.classic import tictactoe_v3

    env, decisions, began = tictactoe_v3.env(), 0, time.process_time()
    for seed in range(3000):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            env.step(None if over else int(seen["action_mask"].argmax()))
            decisions += not over
    return decisions / (time.process_time() - began)
