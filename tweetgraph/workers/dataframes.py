"""Move between DataFrames and Arrow tables, by the API that classic Spark and Connect share."""

import gc
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import DataFrame, SparkSession

from tweetgraph.spark.sql_types import spark_schema

ITEMS = "item binary"
_TABLE_BYTES = 8 << 20


def _retyped(schema: pa.Schema, old: pa.DataType, new: pa.DataType) -> pa.Schema:
    def retyped(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_large_list(kind):  # Spark would read its offsets as half as wide
            return pa.list_(retyped(kind.value_type))
        return new if kind == old else kind

    return pa.schema([(f.name, retyped(f.type)) for f in schema])


def _narrow(schema: pa.Schema) -> pa.Schema:
    return _retyped(schema, pa.large_string(), pa.string())


def _joined(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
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


def _batches(table: pa.Table, schema: pa.Schema) -> list[pa.RecordBatch]:
    rows = max(1, len(table) * _TABLE_BYTES // max(1, table.nbytes))
    batches = table.select(schema.names).cast(_narrow(schema)).to_batches(rows)
    return list(filter(len, batches))  # Spark takes an empty batch for the end of its partition


@cache
def _freeze(_modules_loaded: int) -> None:
    gc.freeze()


def end_task() -> None:
    """A worker collects garbage after every task, and walking Numba's objects outlasts a round."""
    _freeze(len(sys.modules))


def pickled[T](
    frame: DataFrame, function: Callable[[Iterator[pa.Table]], Iterable[T]]
) -> DataFrame:
    """A row for each item that `function` makes of a partition's tables."""
    names = frame.columns

    def task(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for item in function(table.rename_columns(names) for table in _joined(batches)):
            yield pa.record_batch({"item": [cloudpickle.dumps(item)]})
        end_task()

    # mapInArrow would take a dot in a name for a struct's field.
    return frame.toDF(*(f"c{at}" for at in range(len(names)))).mapInArrow(task, ITEMS)


def collect_items[T](
    frame: DataFrame, function: Callable[[Iterator[pa.Table]], Iterable[T]]
) -> list[T]:
    return [pickle.loads(row.item) for row in pickled(frame, function).collect()]


def collect_tables(frame: DataFrame) -> list[pa.Table]:
    """For a frame that is known to be small."""
    return list(_joined(frame.toArrow().to_batches()))


def encoded(table: pa.Table, schema: pa.Schema) -> list[tuple[bytearray]]:
    """Rows for `decoded`."""
    return [(bytearray(batch.serialize()),) for batch in _batches(table, schema)]


def decoded(rows: DataFrame, schema: pa.Schema) -> DataFrame:
    def table(item: bytes) -> pa.Table:
        return pa.table(pa.ipc.read_record_batch(pa.py_buffer(item), _narrow(schema)))

    return expanded(rows, table, schema)


def expanded(rows: DataFrame, function: Callable[..., pa.Table], schema: pa.Schema) -> DataFrame:
    """The table that `function` makes of each value of a frame's only column."""

    def task(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for value in (value for batch in batches for value in batch.column(0)):
            yield from _batches(function(value.as_py()), schema)

    return rows.mapInArrow(task, spark_schema(schema))


def to_frame(spark: SparkSession, tables: list[pa.Table], schema: pa.Schema) -> DataFrame:
    """Spark gets a copy of its own."""
    batches = [batch for table in tables for batch in _batches(table, schema)]
    whole = pa.Table.from_batches(batches, _narrow(schema))
    frame = spark.createDataFrame(whole, spark_schema(schema))
    # Spark gives a large table a partition for every 10,000 rows, and then writes a file each.
    return frame.coalesce(len(batches)) if whole.nbytes > 4 * _TABLE_BYTES else frame
