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
    weights, scale = np.zeros(SHAPE, dtype=np.float32), np.zeros(SHAPE)
    # For each turn so far, the direction that would have made its moves more likely.
    traces, games = np.zeros((GAMES_AT_ONCE, *SHAPE)), np.arange(GAMES_AT_ONCE)
    results: list[float] = []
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
            np.add.at(traces[:, bank], (game, views.dice_left()[game, keep]), push)
        _, rewards, over, _, _ = env.step(actions)
        # Wins are too rare at first to learn from, so a turn is paid in the points that it banked.
        ended = over | (env.views.turn_points == 0)
        pay = np.where(over, rewards > 0, (env.views.score - views.score) / 1000)[ended]
        if ended.any():
            gradient = np.tensordot(pay - pay.mean(), traces[ended], axes=1)
            scale += (gradient**2 - scale) / min(step, 100)
            weights += STEP_SIZE * gradient / np.sqrt(scale + 1e-6)
            traces[ended] = 0
        results += rewards[over].tolist()
        if step % 250 == 0:
            print(f"step {step:,}: wins {results.count(1) / len(results):.0%} against Timid")
            results = []
    env.close()
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000)
    learned, folder = train(parser.parse_args().steps), Path("bots", "learner")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "learner" / "__init__.py", folder)
    np.save(folder / "weights.npy", learned)
    print(f"Wrote {folder}. Next: arena duel Learner Timid")
