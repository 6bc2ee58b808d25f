"""Getting matches played, stored and summarised, and handing them on in the schedule's order."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from arena.analysis.mistake_luck import ThrowCosts
from arena.analysis.remembering import Summaries
from arena.analysis.summary import MatchSummary, summarise_stored
from arena.arguments import argument
from arena.errors import DamagedData
from arena.game.entrant import Entrant
from arena.game.seats import rotated
from arena.hosting.batches import Batch
from arena.news import Progress, emit
from arena.store.models import Run, StoredBatch, StoredMatch
from arena.store.store import Store
from arena.tournament.executors import Executor
from arena.tournament.worker import Worker

MAX_DEALS_A_BATCH = 5000

_MAX_WAITING = 500
"""How many blocks may be held behind a slow one."""

_GATHERED_BLOCKS, _GATHERED_GAMES, _GATHERING_SECONDS = 10, 2000, 0.5
"""Small blocks are gathered into one task, which is sent when it reaches any of these limits."""


@dataclass(eq=False)
class _Block:
    """A block is some deals of a match. It has a batch for each rotation, and then one summary."""

    match: StoredMatch
    deals: range
    unplayed: set[int]
    """The rotations whose batches are not stored yet."""
    next: "_Block | None"
    reused: int
    """How many of its games were stored already."""
    earlier: ThrowCosts | None = None
    """The throw costs of the match's earlier deals, once they are known."""
    own: ThrowCosts | None = None
    """The throw costs of this block's deals, once they are known."""
    is_summarising: bool = False
    is_in_first_pass: bool = False
    summary: MatchSummary | None = None
    is_recalled: bool = False
    """Whether it is a whole match whose summary was in the cache."""

    @property
    def games(self) -> int:
        return len(self.deals) * len(self.match.bots)


class _SummaryOrder(NamedTuple):
    """A block that waits to be summarised, and what to do with its summary."""

    block: _Block
    earlier: ThrowCosts
    then: Callable[[_Block, MatchSummary], None]
    since: float


class Scheduler:
    """The scheduler hands out a run's tasks and collects their results.

    Nothing else writes batches to the store, and it does so in the calling thread.
    """

    def __init__(
        self,
        store: Store,
        run: Run,
        executor: Executor,
        bots: Mapping[str, Entrant],
        needs_costs: bool,
    ) -> None:
        """Set up a scheduler for one run. `bots` has its entrants by key.

        Set `needs_costs` if the run is analysed. A summary must then wait to learn what the bots'
        mistakes cost in the match's earlier deals; see `ThrowCosts`.
        """
        self._store = store
        self._run = run
        self._executor = executor
        self._bots = bots
        self._needs_costs = needs_costs
        self._summaries = Summaries(store, run.setup.rules, needs_costs)
        self._remembers = run.kind == "run" and store.cache.keeps
        self._finished: SimpleQueue[tuple[Future[Any], Callable[[Any], None]]] = SimpleQueue()
        self._pending = 0
        self._next_check = 0.0
        self._gathered: list[_SummaryOrder] = []
        self._held: set[_Block] = set()  # Stored, and waiting for the block before.
        self._last: tuple[StoredMatch, ThrowCosts | None] | None = None
        """The last finished match and its throw costs, which are None if it was recalled."""

    def play(self, matches: Sequence[StoredMatch]) -> Iterator[tuple[StoredMatch, MatchSummary]]:
        """Yield each match of a stage with its summary. Stored batches are not played again."""
        earlier = self._costs_before(matches[0])
        whole: MatchSummary | None = None
        for block, summary in self._in_order(matches, earlier):
            if whole:
                whole.merge(summary)
            else:
                whole = summary
            if block.next is None:
                assert block.earlier is not None
                costs = None if block.is_recalled else block.earlier + summary.throw_costs
                self._last = block.match, costs
                stands_alone = earlier is None or block.match is not matches[0]
                if self._remembers and stands_alone and not block.is_recalled:
                    self._summaries.remember(block.match, whole)
                yield block.match, whole
                whole = None

    def _costs_before(self, match: StoredMatch) -> ThrowCosts | None:
        """Return what the bots' mistakes have cost so far, if they also played the last match.

        These `ThrowCosts` are sums for each kind of throw, by which the analysis takes out mistake
        luck. With them, a duel's next stage builds on its earlier ones. Return None if the last
        match had other bots, or if there was none.
        """
        if self._last is None or self._last[0].bots != match.bots:
            return None
        last, costs = self._last
        if costs is None:
            # The last match's summary came from the cache, which keeps no throw costs.
            costs = summarise_stored(self._summaries.analyser, self._store, last).throw_costs
        return costs

    def _in_order(
        self, matches: Sequence[StoredMatch], earlier: ThrowCosts | None
    ) -> Iterator[tuple[_Block, MatchSummary]]:
        """Have the matches played and summarised, and yield each block with its summary, in order.

        A block is some deals of a match. `earlier` has the throw costs that the first match builds
        on, if any.
        """
        waiting: deque[_Block] = deque()
        steps = self._submissions(matches, earlier, waiting)
        exhausted = False
        while waiting or not exhausted:
            if self._gathered and not self._can_gather_more():
                self._submit_gathered()
            is_full = self._pending + len(self._held) >= self._executor.capacity
            if exhausted or is_full or len(waiting) >= _MAX_WAITING:
                self._collect()
            else:
                exhausted = not next(steps, False)
            ready = []
            while waiting and waiting[0].summary:
                ready.append((waiting[0], waiting[0].summary))
                waiting.popleft()
            if ready:  # As one event, since a bar draws only the first of a burst.
                games = sum(block.games for block, _ in ready)
                reused = sum(block.reused for block, _ in ready)
                emit(Progress(games, reused))
            yield from ready

    def _submissions(
        self, matches: Sequence[StoredMatch], earlier: ThrowCosts | None, waiting: deque[_Block]
    ) -> Iterator[bool]:
        """Submit the matches' unplayed batches, at most one each time this generator is advanced.

        Each block of deals is added to `waiting` when its turn comes. A match whose summary is in
        the cache is added as one finished block. The generator always yields True.
        """
        for match in matches:
            costs = earlier if match is matches[0] else None
            recalled = self._summaries.recall(match) if self._remembers and costs is None else None
            if recalled:
                whole_match = _Block(
                    match,
                    range(match.deals),
                    unplayed=set(),
                    next=None,
                    reused=recalled.tally.games,
                    earlier=0.0,
                    summary=recalled,
                    is_recalled=True,
                )
                waiting.append(whole_match)
                yield True
                continue
            block: _Block | None
            block, batches = self._blocks_of(match, 0.0 if costs is None else costs)
            while block:
                waiting.append(block)
                self._advance(block)
                for rotation in sorted(block.unplayed):
                    players = tuple(self._bots[key] for key in rotated(match.bots, rotation))
                    batch = Batch(
                        self._run.seed_of(match),
                        match.stage,
                        players,
                        rotation,
                        block.deals,
                        self._run.setup.same_dice,
                    )
                    self._submit(partial(self._keep_batch, block, batches), Worker.play, batch)
                    yield True
                yield True
                block = block.next

    def _blocks_of(self, match: StoredMatch, earlier: ThrowCosts) -> tuple[_Block, int]:
        """Split a match's deals into linked blocks. Return the first, and the number of batches.

        `earlier` has the throw costs that the first block builds on. How a match is split never
        depends on the workers.
        """
        stored = self._store.stored_batches(match.id)
        block = None
        parts = -(-match.deals // MAX_DEALS_A_BATCH)
        for part in reversed(range(parts)):
            deals = range(match.deals * part // parts, match.deals * (part + 1) // parts)
            unplayed = {
                rotation
                for rotation in range(len(match.bots))
                if (deals.start, rotation) not in stored
            }
            reused = len(deals) * (len(match.bots) - len(unplayed))
            block = _Block(match, deals, unplayed, next=block, reused=reused)
            if not self._needs_costs:
                block.earlier = 0.0
        assert block
        block.earlier = earlier
        return block, parts * len(match.bots)

    def _keep_batch(self, block: _Block, batches: int, played: StoredBatch) -> None:
        """Store a played batch, and have its block summarised if that is now possible.

        `batches` is how many batches the whole match has.
        """
        self._store.add_batch(block.match.id, played, batches)
        block.unplayed.remove(played.rotation)
        self._advance(block)

    def _advance(self, block: _Block) -> None:
        """Have a block summarised if all its batches are stored and it is not yet under way.

        It must also know the throw costs of the match's earlier deals. Until it does, it waits, or
        with more than two workers gets a first pass. This is called again when either changes.
        """
        if block.unplayed or block.is_summarising:
            return
        if block.earlier is not None:
            block.is_summarising = True
            self._held.discard(block)
            self._summarise(block, block.earlier, self._keep_summary)
        elif self._executor.size <= 2:
            self._held.add(block)
        elif block.next and not block.is_in_first_pass:
            # Summaries that wait for each other would leave many workers idle. A first pass finds
            # the block's own costs, which are all that the next block waits for.
            block.is_in_first_pass = True
            self._summarise(block, 0.0, self._pass_costs_on)

    def _summarise(
        self, block: _Block, earlier: ThrowCosts, then: Callable[[_Block, MatchSummary], None]
    ) -> None:
        """Queue a block to be summarised, and submit the queue as one task if it is long enough.

        `earlier` has the throw costs to build on. `then` will be called with the block and its
        summary.
        """
        self._gathered.append(_SummaryOrder(block, earlier, then, time.monotonic()))
        games = sum(order.block.games for order in self._gathered)
        if len(self._gathered) == _GATHERED_BLOCKS or games >= _GATHERED_GAMES:
            self._submit_gathered()

    def _can_gather_more(self) -> bool:
        """Whether the gathered blocks can wait: no worker is idle, and progress is not overdue."""
        waited = time.monotonic() - self._gathered[0].since
        return self._pending >= self._executor.size and waited < _GATHERING_SECONDS

    def _submit_gathered(self) -> None:
        """Send a worker one task: to summarise all the blocks that `_summarise` has queued."""
        orders = self._gathered
        self._gathered = []
        blocks = [
            (block.match, self._store.rotations(block.match.id, block.deals.start), earlier)
            for block, earlier, *_ in orders
        ]
        self._submit(partial(self._hand_on, orders), Worker.summarise, blocks)

    def _hand_on(
        self, orders: list[_SummaryOrder], summaries: list[MatchSummary | DamagedData]
    ) -> None:
        """Give each summary to its order's callback, or give up a match that is damaged."""
        for (block, _, then, _), summary in zip(orders, summaries):
            if isinstance(summary, DamagedData):
                self._store.give_up_match(self._run, block.match.id)
                raise DamagedData(
                    f"The stored {self._run.describe(block.match)} cannot be reused: {summary}. "
                    f"Run again to play that match anew, or with {argument('fresh', True)} to play "
                    "them all."
                )
            then(block, summary)

    def _keep_summary(self, block: _Block, summary: MatchSummary) -> None:
        """Give a block its final summary, and pass its throw costs on to the blocks after it."""
        self._pass_costs_on(block, summary)
        block.summary = summary

    def _pass_costs_on(self, block: _Block, summary: MatchSummary) -> None:
        """Note a block's own throw costs, and advance the later blocks that waited for them."""
        block.own = summary.throw_costs
        while block.next and block.earlier is not None and block.own is not None:
            if block.next.earlier is not None:
                break
            block.next.earlier = block.earlier + block.own
            block = block.next
            self._advance(block)

    def _submit(self, then: Callable[[Any], None], *task: Any) -> None:
        """Submit a task. `_collect` will call `then` with its result."""
        self._pending += 1
        future = self._executor.submit(*task)
        future.add_done_callback(lambda done: self._finished.put((done, then)))

    def _collect(self) -> None:
        """Wait up to a second for a task to finish, and pass its result to its callback."""
        if time.monotonic() >= self._next_check:
            self._executor.check()
            self._next_check = time.monotonic() + 1
        try:
            future, then = self._finished.get(timeout=1)
        except Empty:
            return
        self._pending -= 1
        then(future.result())
