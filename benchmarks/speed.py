"""Arena beside its peers. Each ratio compares measurements made one after the other."""

import time
from collections import defaultdict

import numpy as np

from arena import Rules, View
from arena.envs.gym import VectorEnv
from arena.strategies import Threshold
from benchmarks import peers
from benchmarks.bots.bulk import Bulk
from benchmarks.bots.plain import Plain
from benchmarks.measure import ARENA, Bench, Rows, spread


def rates(bench: Bench) -> Rows:
    """On one core, as the peers run."""
    found: dict[str, list[float]] = defaultdict(list)
    bench.four_players("--games", "4")
    for _ in range(bench.rounds):
        found["spiel"].append(peers.open_spiel())
        found["plain"].append(bench.match("Plain", cores=1).rate)
        found["decide"].append(_decide_alone())
        found["bulk"].append(bench.match("Bulk", cores=1).rate)
        found["weekly"].append(bench.weekly(cores=1).rate)
        found["four"].append(bench.four_players(cores=1).rate)
        found["spiel"][-1] = (found["spiel"][-1] + peers.open_spiel()) / 2

    def ratio(one: str, other: str) -> list[float]:
        return [a / b for a, b in zip(found[one], found[other])]

    yield "OpenSpiel's Pig, decisions a CPU second", spread(found["spiel"], ",.0f")
    yield "Axelrod, the same", f"{peers.axelrod():,.0f}"
    yield "PettingZoo's tic-tac-toe, the same", f"{peers.petting_zoo():,.0f}"
    yield "Arena, plain bots, the same", spread(found["plain"], ",.0f")
    yield "Arena, `BatchBot`s, the same", spread(found["bulk"], ",.0f")
    yield "Arena, the weekly file with its analysis, the same", spread(found["weekly"], ",.0f")
    yield "Arena, the four-player file with its analysis", spread(found["four"], ",.0f")
    yield "calling `decide` alone, the same", spread(found["decide"], ",.0f")
    yield "plain bots ÷ OpenSpiel", spread(ratio("plain", "spiel"), ".2f")
    yield "plain bots ÷ calling `decide` alone", spread(ratio("plain", "decide"), ".0%")
    yield "`BatchBot`s ÷ OpenSpiel", spread(ratio("bulk", "spiel"), ".1f")
    yield "the weekly file ÷ OpenSpiel", spread(ratio("weekly", "spiel"), ".2f")
    yield "the four-player file ÷ OpenSpiel", spread(ratio("four", "spiel"), ".2f")


def scaling(bench: Bench) -> Rows:
    workers, busy = [], []
    for _ in range(bench.rounds):
        one, two = bench.match("Plain", cores=1), bench.match("Plain", cores=2)
        workers.append(one.seconds / two.seconds)
        busy.append(two.cpu / two.seconds)
    yield "2 workers on 2 cores ÷ 1 on 1, speed", spread(workers, ".2f")
    yield "cores that the 2 workers keep busy", spread(busy, ".2f")


def everyday(bench: Bench) -> Rows:
    empty = {name: str(bench.folder / name) for name in ("NUMBA_CACHE_DIR", "ARENA_CACHE_DIR")}
    yield (
        "weekly file, first run, compiling and solving (s)",
        f"{bench.weekly(cores=0, **empty).seconds:.1f}",
    )
    later, sandbox, analysis = [], [], []
    for _ in range(bench.rounds):
        later.append(bench.weekly().seconds)
        sandbox.append(bench.weekly("--isolation", "sandbox").seconds / later[-1])
        off, on = (
            bench.match("Plain", range(300, 600, 50), games=4000, analysis=a) for a in (False, True)
        )
        analysis.append(on.cpu / off.cpu - 1)
    yield "weekly file, `--fresh` (s)", spread(later, ".1f")
    yield "weekly file, sandbox ÷ process, time", spread(sandbox, ".2f")
    yield (
        "CPU time that analysis adds, 6 plain bots × 4,000 games",
        spread(analysis, ".0%"),
    )
    for words in (["--help"], ["check", "Plain"]):
        times = [bench.run(ARENA, *words).seconds for _ in range(5)]
        yield f"`arena {' '.join(words)}` (s)", spread(times, ".2f")


def vector(bench: Bench) -> Rows:
    for opponent in (Bulk, Plain, Threshold):
        env, speeds = VectorEnv(16_384, opponent), []
        env.reset(seed=1)
        for _ in range(bench.rounds):
            began = time.perf_counter()
            for _ in range(100):
                env.step(((env.views.total(0) >= 350) & env.views.can_bank(0)).astype(np.int64))
            speeds.append(100 * env.num_envs / (time.perf_counter() - began))
        env.close()
        kind = {Bulk: "`BatchBot`", Plain: "plain bot", Threshold: "built-in bot"}[opponent]
        yield f"`VectorEnv(16384)` against a {kind}, steps a second", spread(speeds, ",.0f")


def _decide_alone() -> float:
    rng, bot = np.random.default_rng(1), Plain()
    throws = (rng.integers(1, 7, rng.integers(3, 7)).tolist() for _ in range(2000))
    views = [View.of(throw, 200, 2000) for throw in throws if Rules().points(throw)] * 1000
    began = time.process_time()
    for view in views:
        bot.decide(view)
    return len(views) / (time.process_time() - began)
