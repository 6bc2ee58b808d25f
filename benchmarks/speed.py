"""Time Arena beside its peers. Each ratio compares measurements made one after the other."""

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
    """Measure the decisions for each CPU second. Arena runs on one core, as the peers do."""
    case_rates: dict[str, list[float]] = defaultdict(list)
    bench.four_players("--games", "4")  # Warm up.
    for _ in range(bench.rounds):
        spiel_before = peers.open_spiel()
        case_rates["plain"].append(bench.match("Plain", cores=1).rate)
        case_rates["decide"].append(_decide_alone())
        case_rates["bulk"].append(bench.match("Bulk", cores=1).rate)
        case_rates["weekly"].append(bench.weekly(cores=1).rate)
        case_rates["four"].append(bench.four_players(cores=1).rate)
        spiel_after = peers.open_spiel()
        case_rates["spiel"].append((spiel_before + spiel_after) / 2)

    def ratio(one: str, other: str) -> list[float]:
        return [a / b for a, b in zip(case_rates[one], case_rates[other])]

    yield "OpenSpiel's Pig, decisions a CPU second", spread(case_rates["spiel"], ",.0f")
    yield "Axelrod, the same", f"{peers.axelrod():,.0f}"
    yield "PettingZoo's tic-tac-toe, the same", f"{peers.petting_zoo():,.0f}"
    yield "Arena, plain bots, the same", spread(case_rates["plain"], ",.0f")
    yield "Arena, `BatchBot`s, the same", spread(case_rates["bulk"], ",.0f")
    yield "Arena, the weekly file with its analysis, the same", spread(case_rates["weekly"], ",.0f")
    yield "Arena, the four-player file with its analysis", spread(case_rates["four"], ",.0f")
    yield "calling `decide` alone, the same", spread(case_rates["decide"], ",.0f")
    yield "plain bots ÷ OpenSpiel", spread(ratio("plain", "spiel"), ".2f")
    yield "plain bots ÷ calling `decide` alone", spread(ratio("plain", "decide"), ".0%")
    yield "`BatchBot`s ÷ OpenSpiel", spread(ratio("bulk", "spiel"), ".1f")
    yield "the weekly file ÷ OpenSpiel", spread(ratio("weekly", "spiel"), ".2f")
    yield "the four-player file ÷ OpenSpiel", spread(ratio("four", "spiel"), ".2f")


def scaling(bench: Bench) -> Rows:
    """Time the long match on two cores beside one."""
    speedups = []
    busy_cores = []
    for _ in range(bench.rounds):
        one_core = bench.match("Plain", cores=1)
        two_cores = bench.match("Plain", cores=2)
        speedups.append(one_core.seconds / two_cores.seconds)
        busy_cores.append(two_cores.cpu / two_cores.seconds)
    yield "2 workers on 2 cores ÷ 1 on 1, speed", spread(speedups, ".2f")
    yield "cores that the 2 workers keep busy", spread(busy_cores, ".2f")


def everyday(bench: Bench) -> Rows:
    """Time the weekly file and two quick commands, and show what the sandbox and analysis add."""
    empty_caches = {
        name: str(bench.folder / name) for name in ("NUMBA_CACHE_DIR", "ARENA_CACHE_DIR")
    }
    first_run = bench.weekly(cores=0, **empty_caches)
    yield "weekly file, first run, compiling and solving (s)", f"{first_run.seconds:.1f}"
    weekly_seconds = []
    sandbox_ratios = []
    analysis_costs = []
    six_thresholds = range(300, 600, 50)
    for _ in range(bench.rounds):
        usual = bench.weekly()
        sandboxed = bench.weekly("--isolation", "sandbox")
        weekly_seconds.append(usual.seconds)
        sandbox_ratios.append(sandboxed.seconds / usual.seconds)
        unanalysed = bench.match("Plain", six_thresholds, games=4000, analysis=False)
        analysed = bench.match("Plain", six_thresholds, games=4000, analysis=True)
        analysis_costs.append(analysed.cpu / unanalysed.cpu - 1)
    yield "weekly file, `--fresh` (s)", spread(weekly_seconds, ".1f")
    yield "weekly file, sandbox ÷ process, time", spread(sandbox_ratios, ".2f")
    yield "CPU time that analysis adds, 6 plain bots × 4,000 games", spread(analysis_costs, ".0%")
    for words in (["--help"], ["check", "Plain"]):
        times = [bench.run(ARENA, *words).seconds for _ in range(5)]
        yield f"`arena {' '.join(words)}` (s)", spread(times, ".2f")


def vector(bench: Bench) -> Rows:
    """Measure the steps a second of `VectorEnv` against each kind of opponent."""
    for opponent, kind in ((Bulk, "`BatchBot`"), (Plain, "plain bot"), (Threshold, "built-in bot")):
        env = VectorEnv(16_384, opponent)
        env.reset(seed=1)
        speeds = []
        for _ in range(bench.rounds):
            began = time.perf_counter()
            for _ in range(100):
                banks = (env.views.total(0) >= 350) & env.views.can_bank(0)
                env.step(banks.astype(np.int64))
            speeds.append(100 * env.num_envs / (time.perf_counter() - began))
        env.close()
        yield f"`VectorEnv(16384)` against a {kind}, steps a second", spread(speeds, ",.0f")


def _decide_alone() -> float:
    """Return a plain bot's decisions for each CPU second, when nothing but `decide` is called."""
    rng = np.random.default_rng(1)
    bot = Plain()
    throws = (rng.integers(1, 7, rng.integers(3, 7)).tolist() for _ in range(2000))
    views = [View.of(throw, 200, 2000) for throw in throws if Rules().points(throw)] * 1000
    began = time.process_time()
    for view in views:
        bot.decide(view)
    return len(views) / (time.process_time() - began)
