"""Train a policy with REINFORCE, and save it as bots/learner/. It needs the extra [rl]."""

import argparse
import shutil
from pathlib import Path

import numpy as np
from learner import SHAPE, Array, features, preferences

from arena import Views
from arena.envs import VectorEnv

GAMES_AT_ONCE = 1024
STEP_SIZE = 0.03


def train(steps: int) -> Array:
    """Play many games at once against Timid, and return the weights learned from their turns."""
    rng = np.random.default_rng(1)
    env = VectorEnv(GAMES_AT_ONCE, opponent="Timid")
    env.reset(seed=1)
    weights = np.zeros(SHAPE, dtype=np.float32)
    mean_square = np.zeros(SHAPE)  # Each weight's steps are scaled by its recent gradients.
    # Each game's trace is the direction that would have made this turn's moves more likely.
    traces = np.zeros((GAMES_AT_ONCE, *SHAPE))
    results: list[float] = []
    for step in range(1, steps + 1):
        views = env.views
        seen = features(views)
        liking = preferences(weights, views, seen)
        # With Gumbel noise added, the best action is a random draw from the softmax.
        actions = (liking + rng.gumbel(size=liking.shape)).argmax(axis=1)
        add_to_traces(traces, views, seen, liking, actions)
        _, rewards, game_over, _, _ = env.step(actions)
        turn_over = game_over | (env.views.turn_points == 0)
        if turn_over.any():
            # Wins are too rare at first to learn from, so a turn is paid in the points it banked.
            banked = (env.views.score - views.score) / 1000
            pay = np.where(game_over, rewards > 0, banked)[turn_over]
            gradient = np.tensordot(pay - pay.mean(), traces[turn_over], axes=1)
            mean_square += (gradient**2 - mean_square) / min(step, 100)
            weights += STEP_SIZE * gradient / np.sqrt(mean_square + 1e-6)
            traces[turn_over] = 0
        results += rewards[game_over].tolist()
        if step % 250 == 0:
            print(f"step {step:,}: wins {results.count(1) / len(results):.0%} against Timid")
            results = []
    env.close()
    return weights


def add_to_traces(traces: Array, views: Views, seen: Array, liking: Array, actions: Array) -> None:
    """Add to each game's trace the direction that would have made its action more likely."""
    odds = np.exp(liking - liking.max(axis=1, keepdims=True))
    # An action's surprise is 1 if it was taken and 0 if not, less its chance of being taken.
    surprise = -odds / odds.sum(axis=1, keepdims=True)
    surprise[np.arange(GAMES_AT_ONCE), actions] += 1
    game, keep = views.legal.nonzero()
    for bank in (0, 1):
        push = surprise[game, 2 * keep + bank, None] * seen[game, keep]
        np.add.at(traces[:, bank], (game, views.dice_left()[game, keep]), push)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000)
    learned = train(parser.parse_args().steps)
    folder = Path("bots", "learner")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "learner" / "__init__.py", folder)
    np.save(folder / "weights.npy", learned)
    print(f"Wrote {folder}. Next: arena duel Learner Timid")
