"""Move between DataFrames and partitions of Arrow tables, a batch at a time."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from tweetgraph.parts import Parts
from tweetgraph.session import Session
from tweetgraph.spark.parts import SparkParts

T = TypeVar("T")
_TABLE_BYTES = 8 << 20


def _retyped(schema: pa.Schema, old: pa.DataType, new: pa.DataType) -> pa.Schema:
    return pa.schema([(f.name, new if f.type == old else f.type) for f in schema])


def tables_of(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Join Spark's small batches, so that each call of a kernel has real work to do."""

    def table() -> pa.Table:
        whole = pa.Table.from_batches(held)
        return whole.cast(_retyped(whole.schema, pa.string(), pa.large_string())).combine_chunks()

    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= _TABLE_BYTES:
            yield table()
            held, size = [], 0
    if held:
        yield table()


def frame_parts(
    session: Session, frame: DataFrame, convert: Callable[[Iterator[pa.Table]], Iterable[T]]
) -> SparkParts[T]:
    """What `convert` makes of each partition's tables, in the frame's order."""

    def pack(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for item in convert(tables_of(batches)):
            yield pa.record_batch({"item": pa.array([pickle.dumps(item)], pa.binary())})

    executors = session.executors
    packed = frame.mapInArrow(pack, "item binary").rdd
    return SparkParts(executors, packed.map(lambda row: pickle.loads(row.item)))


def collect_tables(frame: DataFrame) -> list[pa.Table]:
    """Bring a frame to the driver straight from the JVM. Spark 3.5 has no public toArrow."""
    return list(tables_of(frame._collect_as_arrow()))  # type: ignore[operator, unused-ignore]


def to_frame(session: Session, tables: Parts[pa.Table], schema: pa.Schema) -> DataFrame:
    narrow = _retyped(schema, pa.large_string(), pa.string())

    def pack(table: pa.Table) -> Iterator[bytes]:
        rows = max(1, len(table) * _TABLE_BYTES // max(1, table.nbytes))
        for batch in table.select(narrow.names).cast(narrow).to_batches(rows):
            yield batch.serialize().to_pybytes()

    def unpack(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for packed in batch.column(0):
                yield pa.ipc.read_record_batch(packed.as_buffer(), narrow)

    if not isinstance(tables, SparkParts):
        held = tables.collect()
        if sum(table.nbytes for table in held) <= _TABLE_BYTES * 4 and session.spark.version >= "4":
            # Straight into the JVM, with no Python worker to start.
            whole = pa.concat_tables(table.select(narrow.names).cast(narrow) for table in held)
            return session.spark.createDataFrame(whole)
    packed = tables.flat_map(pack)
    if not isinstance(packed, SparkParts):
        packed = session.executors.spread(packed.collect())
    rows = packed.rdd.map(lambda data: (data,))
    frame = session.spark.createDataFrame(rows, "batch binary", verifySchema=False)
    return frame.mapInArrow(unpack, from_arrow_schema(narrow))
