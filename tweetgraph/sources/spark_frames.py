"""A Spark DataFrame. It is computed on first need, after a job's own checks."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import pyarrow as pa
from pyspark import TaskContext
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql import types as T

from tweetgraph.errors import InputError, NoSharedStorage, UsageError
from tweetgraph.session import Session
from tweetgraph.sources.catalog import query_of
from tweetgraph.sources.frames import Frame, Selection
from tweetgraph.spark.connect import is_connect
from tweetgraph.spark.sql_types import ARROW_TYPES
from tweetgraph.workers.dataframes import collect_items, collect_tables
from tweetgraph.workers.executors import Executors
from tweetgraph.workers.parts import Key
from tweetgraph.workers.shared_folder import Saved, SharedFolder

_FEW_ROWS = 100_000
_FETCH_BYTES = 8 << 20


class SparkFrame(Frame):
    def __init__(self, name: str, frame: DataFrame) -> None:
        self.name, self.frame, self.is_streaming = name, frame, frame.isStreaming
        # By position, since a join may leave two columns with one name.
        self._numbered = frame.toDF(*(f"c{at}" for at in range(len(frame.schema))))
        self._fields = [
            field
            for at, top in enumerate(frame.schema)
            for field in _fields(top.name, self._numbered[f"c{at}"], top.dataType)
        ]
        self.schema = pa.schema([field for field, _ in self._fields])
        self._selections: dict[tuple[int, ...], Selection] = {}

    def select(self, session: Session, positions: Sequence[int], room: float) -> Selection:
        if self.is_streaming:
            raise UsageError(
                f"{self.name} is a stream. Only median takes one, with once=True or follow=True."
            )
        if (key := tuple(positions)) not in self._selections:
            fields, columns = zip(*(self._fields[at] for at in positions), strict=True)
            frame = self._numbered.select(*columns).toDF(*(field.name for field in fields))
            selection = computed(session, frame, room)
            if not selection.rows:
                selection.release()
                selection = Selection.of([pa.schema(fields).empty_table()])
            self._selections[key] = selection
        return self._selections[key]


def catalog_frame(session: Session, name: str) -> SparkFrame:
    """The rows of `table:NAME` or `sql:QUERY`."""
    query = query_of(name)
    try:
        return SparkFrame(name, session.spark.sql(query))
    except AnalysisException as error:
        reason = re.split(r"\s+SQLSTATE|;? \(?line \d|\n", str(error).strip())[0]
        raise InputError(f"Cannot read {name}: {reason}") from None


def _fields(name: str, column: Column, kind: T.DataType) -> Iterator[tuple[pa.Field, Column]]:
    """Whatever is no number, time or list of texts comes as text."""
    if isinstance(kind, T.StructType):
        for field in kind:
            yield from _fields(f"{name}.{field.name}", column[field.name], field.dataType)
    elif isinstance(kind, T.DecimalType):
        yield pa.field(name, pa.decimal128(kind.precision, kind.scale)), column
    elif kind.simpleString() in ARROW_TYPES:
        yield pa.field(name, ARROW_TYPES[kind.simpleString()]), column
    else:
        is_nested = isinstance(kind, T.ArrayType | T.MapType)
        declared = pa.list_(pa.null()) if is_nested else pa.large_string()
        yield pa.field(name, declared), column.cast("string")


def computed(session: Session, frame: DataFrame, room: float) -> Selection:
    """The frame's rows in its own order, in the driver too if they fit in `room` bytes."""
    if is_connect(frame.sparkSession):
        return _over_connect(session, frame, room)
    if folder := session.executors.folder:
        return _through_files(session, frame, room, folder)
    return _through_rdd(session.classic_executors, frame, room)


def _keyed(tables: Iterator[pa.Table]) -> Iterator[tuple[Key, pa.Table]]:
    task = TaskContext.get()
    return (((0, task.partitionId() if task else 0, n), table) for n, table in enumerate(tables))


def _over_connect(session: Session, frame: DataFrame, room: float) -> Selection:
    """What fits in the client needs no Python and no storage on the server."""
    head = Selection.of(collect_tables(frame.limit(_FEW_ROWS + 1)))
    if head.rows <= _FEW_ROWS:
        return head
    try:
        folder = session.executors.folder
    except NoSharedStorage:
        if frame.count() * head.bytes / head.rows > room:
            raise
        return Selection.of(collect_tables(frame))
    assert folder
    return _through_files(session, frame, room, folder)


def _through_files(
    session: Session, frame: DataFrame, room: float, folder: SharedFolder
) -> Selection:
    """Collecting would hold each partition several times in a heap that may be Spark's 1 GB."""

    def save(tables: Iterator[pa.Table]) -> list[tuple[list[Saved], int]]:
        lengths: list[int] = []

        def counted(table: pa.Table) -> pa.Table:
            lengths.append(len(table))
            return table

        return [(folder.save(_keyed(map(counted, tables))), sum(lengths))]

    found = collect_items(frame, save)
    partitions = [saved for saved, _ in found]
    every = list(chain.from_iterable(partitions))
    size, in_driver = sum(saved.size for saved in every), None
    if size <= room:
        in_driver = session.threads.spread(every).map(lambda saved: saved.load()[1]).collect()
    on_executors = session.executors.spread(partitions).flat_map(partial(map, Saved.load))
    rows = sum(rows for _, rows in found)
    return Selection(size, rows, in_driver, on_executors, partial(folder.discard, every))


def _through_rdd(executors: Executors, frame: DataFrame, room: float) -> Selection:
    kept = executors.from_frame(frame, _keyed).keep()
    sizes = kept.map(lambda item: (item[0], item[1].nbytes, len(item[1]))).collect()
    size, in_driver = sum(size for _, size, _ in sizes), None
    if size <= room:
        tables = kept.map(lambda item: item[1])
        if size > _FETCH_BYTES:  # a table for each task, since a partition could fill the heap
            places = {key: place for place, (key, _, _) in enumerate(sizes)}
            placed = kept.map(lambda item: (places[item[0]], item[1]))
            tables = placed.shuffle(len(places)).flat_map(iter)
        in_driver = list(tables.stream())
    return Selection(size, sum(rows for *_, rows in sizes), in_driver, kept, kept.release)
