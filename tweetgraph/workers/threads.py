"""The driver's own threads as workers, for whatever fits in its memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from tweetgraph.workers.parts import Partition, Parts, Shared, Workers, mapped


@dataclass(frozen=True)
class _Held[T]:
    value: T


class Threads(Workers):
    """The driver's cores. Arrow, NumPy and the kernels all run without the GIL."""

    share_memory = True

    def __init__(self, count: int) -> None:
        self.count = count
        self.pool = ThreadPoolExecutor(count)
        self.finished = self.started = 0  # partitions of the step in hand, for progress

    def spread[T](self, items: Sequence[T]) -> Parts[T]:
        return _ThreadParts(self, [partial(iter, [item]) for item in items])

    def share[T](self, value: T) -> AbstractContextManager[Shared[T]]:
        return nullcontext(_Held(value))

    def close(self) -> None:
        self.pool.shutdown(wait=False, cancel_futures=True)


def _released() -> NoReturn:
    raise AssertionError("These parts were used after their release.")


class _ThreadParts[T](Parts[T]):
    def __init__(self, threads: Threads, partitions: list[Partition[T]]) -> None:
        self._threads = threads
        self._partitions = partitions

    def map_partitions[U](self, function: Callable[[Iterator[T]], Iterable[U]]) -> Parts[U]:
        return _ThreadParts(self._threads, mapped(function, self._partitions))

    def keep(self) -> Parts[T]:
        # One partition an item, so that the chunks of one gzip file go on in parallel.
        return self._threads.spread(self.collect())

    def release(self) -> None:
        self._partitions = [_released]

    def stream(self, size: int = 0) -> Iterator[T]:
        return self._run(ahead=2 * self._threads.count)

    def collect(self) -> list[T]:
        return list(self._run(ahead=len(self._partitions)))

    def _run(self, ahead: int) -> Iterator[T]:
        def compute(partition: Partition[T]) -> list[T]:
            return list(partition())

        threads, total = self._threads, len(self._partitions)
        waiting = deque(self._partitions)
        running: deque[Future[list[T]]] = deque()
        for done in range(total):
            threads.finished, threads.started = done, total
            while waiting and len(running) < ahead:
                running.append(threads.pool.submit(compute, waiting.popleft()))
            yield from running.popleft().result()
        threads.started = 0

    def shuffle[U](self: Parts[tuple[int, U]], count: int) -> Parts[list[U]]:
        assert isinstance(self, _ThreadParts)
        received: list[list[Any]] = [[] for _ in range(count)]
        for number, value in self.stream():
            received[number].append(value)
        return self._threads.spread(received)

    def union(self, other: Parts[T]) -> Parts[T]:
        assert isinstance(other, _ThreadParts)
        return _ThreadParts(self._threads, self._partitions + other._partitions)
