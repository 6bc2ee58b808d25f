"""Getting a stage's batches played and stored, and handing them on in the schedule's order."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import pairwise

from arena.hosting.batches import Batch, PlayedBatch
from arena.hosting.entrant import Entrant
from arena.store.models import StoredBatch, StoredMatch
from arena.store.store import Store
from arena.tournament.executors import Executor

MAX_DEALS_A_BATCH = 5000


@dataclass
class Block:
    """Some deals of a match: one batch for each rotation of the seats."""

    match: StoredMatch
    deals: range
    of: int
    """How many blocks the match has."""
    missing: int = 0


def blocks_of(match: StoredMatch) -> list[Block]:
    """They depend on the number of deals alone, never on the workers."""
    parts = -(-match.deals // MAX_DEALS_A_BATCH)
    cuts = [match.deals * part // parts for part in range(parts + 1)]
    return [Block(match, range(start, stop), parts) for start, stop in pairwise(cuts)]


def batch_of(block: Block, rotation: int, seed: str, bots: dict[str, Entrant]) -> Batch:
    seated = tuple(bots[name] for name in rotated(block.match.bots, rotation))
    return Batch(seed, block.match.stage, seated, rotation, block.deals)


def rotated(names: tuple[str, ...], rotation: int) -> tuple[str, ...]:
    """Who sits in each seat."""
    return names[rotation:] + names[:rotation]


class Dispatcher:
    """Only this, in the calling thread, writes batches to the store."""

    def __init__(
        self, store: Store, executor: Executor, seed: str, bots: dict[str, Entrant]
    ) -> None:
        self._store, self._executor, self._seed, self._bots = store, executor, seed, bots
        self._under_way: dict[Future[PlayedBatch], tuple[Block, int]] = {}

    def play(self, matches: Iterable[StoredMatch]) -> Iterator[Block]:
        """Each block once it and all before it are stored. Stored batches are not replayed."""
        waiting: deque[Block] = deque()
        for match in matches:
            stored = self._store.stored_batches(match.id)
            for block in blocks_of(match):
                for rotation in range(len(match.bots)):
                    if (block.deals.start, rotation) not in stored:
                        self._submit(block, rotation)
                waiting.append(block)
                while waiting and not waiting[0].missing:
                    yield waiting.popleft()
        while waiting:
            while waiting[0].missing:
                self._collect()
            yield waiting.popleft()

    def _submit(self, block: Block, rotation: int) -> None:
        block.missing += 1
        future = self._executor.submit(batch_of(block, rotation, self._seed, self._bots))
        self._under_way[future] = block, rotation
        while len(self._under_way) >= self._executor.capacity:
            self._collect()

    def _collect(self) -> None:
        done, _ = wait(self._under_way, timeout=1, return_when=FIRST_COMPLETED)
        if not done:
            self._executor.check()
        for future in done:
            (block, rotation), played = self._under_way.pop(future), future.result()
            batch = StoredBatch(block.deals.start, rotation, played.records, played.notes)
            self._store.add_batch(
                block.match.id, batch, played.chancy, block.of * len(block.match.bots)
            )
            block.missing -= 1
