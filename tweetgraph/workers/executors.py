"""Classic Spark's executors as workers: Parts over an RDD, which Spark retries and recovers."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pyarrow as pa
from pyspark import RDD, SparkContext, StorageLevel
from pyspark.sql import DataFrame, SparkSession

from tweetgraph.settings import Settings
from tweetgraph.spark.launch import CODE_ARCHIVE, write_code_archive
from tweetgraph.workers.dataframes import ITEMS, decoded, encoded, end_task, pickled
from tweetgraph.workers.parts import Parts, Shared, Workers
from tweetgraph.workers.shared_folder import SharedFolder


class Executors(Workers):
    def __init__(
        self, spark: SparkSession, cleanup: ExitStack, settings: Settings, scratch: Path
    ) -> None:
        """What they keep is released when `cleanup` closes."""
        self.spark, self.cleanup = spark, cleanup
        self.context = context = spark.sparkContext
        self.count = context.defaultParallelism
        # A result is copied several times in the driver's heap, beside the round's broadcast.
        self.wave_bytes = settings.heap // 12
        self.folder = SharedFolder(str(scratch)) if settings.is_local else None
        if not settings.is_local:
            _ship_code(context)

    def spread[T](self, items: Sequence[T]) -> SparkParts[T]:
        return SparkParts(self, self.context.parallelize(items, max(1, len(items))))

    @contextmanager
    def share[T](self, value: T) -> Iterator[Shared[T]]:
        broadcast = self.context.broadcast(value)
        try:
            yield broadcast
        finally:
            with suppress(Exception):  # a JVM that died must not hide why
                broadcast.destroy(blocking=True)  # or the next would need room beside it

    def add_file(self, path: str) -> None:
        self.context.addFile(path)

    def from_frame[T](
        self, frame: DataFrame, function: Callable[[Iterator[pa.Table]], Iterable[T]]
    ) -> SparkParts[T]:
        """What `function` makes of each partition's tables."""
        return SparkParts(self, pickled(frame, function).rdd.map(lambda row: pickle.loads(row[0])))

    def to_frame(self, tables: SparkParts[pa.Table], schema: pa.Schema) -> DataFrame:
        """The tables must outlive the frame."""
        rows = tables.rdd.flatMap(lambda table: encoded(table, schema))
        return decoded(self.spark.createDataFrame(rows, ITEMS), schema)


def _ship_code(context: SparkContext) -> None:
    if CODE_ARCHIVE not in (context._python_includes or []):
        # Spark serves the file to executors that join later, so it lives as long as the context.
        folder = Path(tempfile.mkdtemp(dir=context._temp_dir))
        context.addPyFile(str(write_code_archive(folder)))


class SparkParts[T](Parts[T]):
    def __init__(self, executors: Executors, rdd: RDD[T]) -> None:
        self.executors = executors
        self.rdd = rdd

    def map_partitions[U](self, function: Callable[[Iterator[T]], Iterable[U]]) -> SparkParts[U]:
        def task(items: Iterable[T]) -> Iterator[U]:
            yield from function(iter(items))
            end_task()

        return SparkParts(self.executors, self.rdd.mapPartitions(task))

    def keep(self) -> SparkParts[T]:
        # The system's page cache is as quick as the heap. There, Spark's chunks of 1 MiB take
        # twice their size under G1, and an executor of a few GB dies before it spills.
        self.rdd.persist(StorageLevel.DISK_ONLY)
        self.executors.cleanup.callback(self.release)
        return self

    def release(self) -> None:
        with suppress(Exception):  # a JVM that died must not hide why
            if self.rdd.is_cached:
                self.rdd.unpersist(blocking=True)

    def collect(self) -> list[T]:
        return self.rdd.collect()

    def stream(self, size: int = 0) -> Iterator[T]:
        context, partitions = self.executors.context, range(self.rdd.getNumPartitions())
        affordable = len(partitions) * self.executors.wave_bytes // max(1, size)
        wave = max(1, min(affordable, max(8, context.defaultParallelism)))
        for first in partitions[::wave]:
            yield from context.runJob(self.rdd, iter, list(partitions[first : first + wave]))

    def shuffle[U](self: Parts[tuple[int, U]], count: int) -> SparkParts[list[U]]:
        assert isinstance(self, SparkParts)
        routed = self.rdd.partitionBy(count, int)
        return SparkParts(self.executors, routed.mapPartitions(lambda got: [[v for _, v in got]]))

    def union(self, other: Parts[T]) -> SparkParts[T]:
        assert isinstance(other, SparkParts)
        return SparkParts(self.executors, self.rdd.union(other.rdd))
