"""Spark Connect's executors as workers.

Connect has no RDDs and no broadcast. So Spark only schedules and retries the tasks, and whatever
is kept, shuffled or shared lies in a folder that the client and the executors both reach.
"""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from tweetgraph.errors import NoSharedStorage
from tweetgraph.scratch import scratch_folder
from tweetgraph.spark.launch import root_cause, write_code_archive
from tweetgraph.workers.dataframes import collect_items
from tweetgraph.workers.parts import Partition, Parts, Shared, Workers, mapped
from tweetgraph.workers.shared_folder import Saved, SharedFolder

_has_code: weakref.WeakSet[SparkSession] = weakref.WeakSet()


class ConnectExecutors(Workers):
    def __init__(self, spark: SparkSession, folder: SharedFolder) -> None:
        self.spark, self.folder = spark, folder
        try:
            if spark not in _has_code:
                with scratch_folder() as scratch:
                    spark.addArtifacts(str(write_code_archive(scratch)), pyfile=True)
                _has_code.add(spark)
            folder.create()
            self.run([partial(folder.save, [None])])[0][0].load()
        except (PySparkException, OSError, ValueError) as error:
            raise NoSharedStorage(
                "Over Spark Connect, work on executors needs tweetgraph's libraries there, and "
                "storage that they share with this machine: set spark.tweetgraph.scratch to a "
                f"path or URI. Trying {folder.uri} gave: {root_cause(str(error))}"
            ) from None

    @cached_property
    def count(self) -> int:  # type: ignore[override]
        """A range has a partition for each of the cluster's cores."""
        return self.spark.range(1 << 16).selectExpr("spark_partition_id()").distinct().count()

    def run[T](self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        """A Spark task for each. Their results must be small."""

        def work(tables: Iterator[pa.Table]) -> Iterator[T]:
            return (saved[n].load()() for table in tables for n in table.column(0).to_pylist())

        saved = self.folder.save(tasks)
        try:
            return collect_items(self.spark.range(len(tasks), numPartitions=len(tasks) or 1), work)
        finally:
            self.folder.discard(saved)

    def spread[T](self, items: Sequence[T]) -> Parts[T]:
        return _ConnectParts(self, [partial(iter, [item]) for item in items])

    @contextmanager
    def share[T](self, value: T) -> Iterator[Shared[T]]:
        saved = self.folder.save([value])
        try:
            yield _SharedValue(*saved)
        finally:
            self.folder.discard(saved)

    def add_file(self, path: str) -> None:
        self.spark.addArtifacts(path, file=True)


class _SharedValue(NamedTuple):
    saved: Saved

    @property
    def value(self) -> Any:
        return _loaded_once(self.saved)


@lru_cache(2)
def _loaded_once(saved: Saved) -> Any:
    return saved.load()


class _Files:
    """Deleted once no parts need them."""

    def __init__(self, folder: SharedFolder, saved: Iterable[Saved]) -> None:
        weakref.finalize(self, folder.discard, list({each.file: each for each in saved}.values()))


def _load_each(saved: list[Saved]) -> Iterator[Any]:
    return (each.load() for each in saved)


def _load_as_one(shares: list[Saved]) -> list[list[Any]]:
    return [list(chain.from_iterable(_load_each(shares)))]


def _save(folder: SharedFolder, partition: Partition[Any]) -> list[Saved]:
    return folder.save(partition())


def _route(folder: SharedFolder, partition: Partition[tuple[int, Any]]) -> dict[int, Saved]:
    shares = defaultdict(list)
    for number, value in partition():
        shares[number].append(value)
    return dict(zip(shares, folder.save(shares.values()), strict=True))


class _ConnectParts[T](Parts[T]):
    def __init__(
        self, executors: ConnectExecutors, partitions: list[Partition[T]], *files: _Files
    ) -> None:
        self._executors, self._partitions, self._files = executors, partitions, files

    def map_partitions[U](self, function: Callable[[Iterator[T]], Iterable[U]]) -> Parts[U]:
        return _ConnectParts(self._executors, mapped(function, self._partitions), *self._files)

    def _computed(self, partitions: list[Partition[T]]) -> _ConnectParts[T]:
        executors, folder = self._executors, self._executors.folder
        saved = executors.run([partial(_save, folder, each) for each in partitions])
        loaders: list[Partition[T]] = [partial(_load_each, each) for each in saved]
        return _ConnectParts(executors, loaders, _Files(folder, chain.from_iterable(saved)))

    def keep(self) -> Parts[T]:
        return self._computed(self._partitions)

    def release(self) -> None:
        self._partitions, self._files = [], ()

    def stream(self, size: int = 0) -> Iterator[T]:
        wave = max(8, self._executors.count)
        for first in range(0, len(self._partitions), wave):
            computed = self._computed(self._partitions[first : first + wave])
            for partition in computed._partitions:
                yield from partition()

    def shuffle[U](self: Parts[tuple[int, U]], count: int) -> Parts[list[U]]:
        assert isinstance(self, _ConnectParts)
        executors, folder = self._executors, self._executors.folder
        sent = executors.run([partial(_route, folder, each) for each in self._partitions])
        received = ([shares[n] for shares in sent if n in shares] for n in range(count))
        files = _Files(folder, (share for shares in sent for share in shares.values()))
        return _ConnectParts(executors, [partial(_load_as_one, own) for own in received], files)

    def union(self, other: Parts[T]) -> Parts[T]:
        assert isinstance(other, _ConnectParts)
        partitions = self._partitions + other._partitions
        return _ConnectParts(self._executors, partitions, *self._files, *other._files)
