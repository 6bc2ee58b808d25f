"""Train a policy with REINFORCE, and save it as bots/learner/. Needs the extra [rl]."""

import argparse
import shutil
from pathlib import Path

import numpy as np
from learner import SHAPE, Array, features, preferences

from arena.envs import VectorEnv

GAMES_AT_ONCE = 1024
STEP_SIZE = 0.03


def train(steps: int) -> Array:
    rng, env = np.random.default_rng(1), VectorEnv(GAMES_AT_ONCE, opponent="Timid")
    env.reset(seed=1)
    weights, scale = np.zeros(SHAPE, dtype=np.float32), np.full(SHAPE, 1e-3)
    # For each game so far, the direction that would have made its moves more likely.
    traces, games = np.zeros((GAMES_AT_ONCE, *SHAPE)), np.arange(GAMES_AT_ONCE)
    usual = 0.0
    for step in range(1, steps + 1):
        views = env.views
        seen = features(views)
        liking = preferences(weights, views, seen)
        actions = (liking + rng.gumbel(size=liking.shape)).argmax(axis=1)
        odds = np.exp(liking - liking.max(axis=1, keepdims=True))
        surprise = -odds / odds.sum(axis=1, keepdims=True)
        surprise[games, actions] += 1
        game, keep = views.legal.nonzero()
        for bank in (0, 1):
            push = surprise[game, 2 * keep + bank, None] * seen[game, keep]
            np.add.at(traces, (game, bank, views.dice_left()[game, keep]), push)
        _, rewards, over, _, _ = env.step(actions)
        if over.any():
            gradient = np.tensordot(rewards[over] - usual, traces[over], axes=1)
            scale += 0.01 * (gradient**2 - scale)
            weights += STEP_SIZE * gradient / np.sqrt(scale + 1e-6)
            usual += 0.02 * (rewards[over].mean() - usual)
            traces[over] = 0
        if step % 500 == 0:
            print(f"step {step:,}: wins {(usual + 1) / 2:.0%} against Timid")
    env.close()
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3000)
    learned, folder = train(parser.parse_args().steps), Path("bots", "learner")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "learner" / "__init__.py", folder)
    np.save(folder / "weights.npy", learned)
    print(f"Wrote {folder}. Next: arena duel Learner Timid")
