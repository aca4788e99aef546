"""Partitioned data, and the few operations that every job is written against.

Threads or Spark's executors run them, and no reader or algorithm knows which it has.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Protocol

type Key = tuple[int, int, int]
"""An item's place in the input: its file, its split's start, and its number in the split."""
type Partition[T] = Callable[[], Iterable[T]]
"""Computes its items when it is called."""


def mapped[T, U](
    function: Callable[[Iterator[T]], Iterable[U]], partitions: list[Partition[T]]
) -> list[Partition[U]]:
    return [partial(_apply, function, partition) for partition in partitions]


def _apply[T, U](
    function: Callable[[Iterator[T]], Iterable[U]], partition: Partition[T]
) -> Iterable[U]:
    return function(iter(partition()))


class Shared[T](Protocol):
    @property
    def value(self) -> T: ...


class Parts[T](ABC):
    """Ordered partitions of items. Maps are lazy; `stream` and `collect` run them."""

    @abstractmethod
    def map_partitions[U](self, function: Callable[[Iterator[T]], Iterable[U]]) -> Parts[U]: ...

    @abstractmethod
    def keep(self) -> Parts[T]:
        """Compute the items once, and hold them until `release` or the end of the session."""

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def stream(self, size: int = 0) -> Iterator[T]:
        """Yield the items in order, a few partitions at a time. `size` is their bytes, if known."""

    @abstractmethod
    def shuffle[U](self: Parts[tuple[int, U]], count: int) -> Parts[list[U]]:
        """Send each (number, value) to that partition, which becomes one list in no set order."""

    @abstractmethod
    def union(self, other: Parts[T]) -> Parts[T]:
        """These partitions, then those of the same workers."""

    def map[U](self, function: Callable[[T], U]) -> Parts[U]:
        return self.map_partitions(lambda items: map(function, items))

    def flat_map[U](self, function: Callable[[T], Iterable[U]]) -> Parts[U]:
        return self.map_partitions(lambda items: (out for item in items for out in function(item)))

    def collect(self) -> list[T]:
        return list(self.stream())


class Workers(ABC):
    count: int
    share_memory = False
    """Whether items pass between them and the driver without a copy."""

    @abstractmethod
    def spread[T](self, items: Sequence[T]) -> Parts[T]:
        """One partition for each item."""

    @abstractmethod
    def share[T](self, value: T) -> AbstractContextManager[Shared[T]]:
        """Send a large read-only value to every worker once."""
