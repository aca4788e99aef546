"""Load a user's own DataFrames as a graph."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, NumericType, StringType

from tweetgraph.errors import InputError
from tweetgraph.files.splits import Key
from tweetgraph.graph.base import Graph, Rows
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.engine import Engine, one_block_memory
from tweetgraph.graph.load import Adjust, on_best_engine
from tweetgraph.graph.options import GraphOptions
from tweetgraph.graph.read.headers import choose_columns, parse_columns_option
from tweetgraph.parts import Parts
from tweetgraph.session import Session
from tweetgraph.spark.frames import collect_tables, frame_parts


def load_frames(
    session: Session,
    edges: DataFrame,
    users: DataFrame | None,
    options: GraphOptions,
    adjust: Adjust,
) -> Graph:
    """`users` has an id and perhaps a name."""
    rows = _rows(edges, users, options)
    is_text = isinstance(rows.schema["src"].dataType, StringType)
    count, text_bytes = _check_and_measure(rows, is_text)
    whole = one_block_memory(count, options, text_bytes)

    plain = rows.drop("is_edge")

    def load(options: GraphOptions, engine: Engine) -> Graph:
        if engine.blocks is None:
            from tweetgraph.graph.frames.graph import FrameGraph

            return FrameGraph(session, plain, options, engine)
        cap = session.settings.amount("spark.driver.maxResultSize")
        tables: Parts[tuple[Key, pa.Table]]
        if engine.blocks > 1:
            tables = frame_parts(session, plain, _keyed).keep()
        elif cap == 0 or whole < (cap or 2**30):
            tables = session.threads.spread(list(_keyed(iter(collect_tables(plain)))))
        else:
            tables = session.threads.spread(list(frame_parts(session, plain, _keyed).stream()))
        id_type = pa.large_string() if is_text else pa.int64()
        loaded = Rows(tables, id_type, "name" in rows.columns, release=tables.release)
        return BlockGraph(session, loaded, options, engine)

    return on_best_engine(session, options, count, whole, adjust, load)


def _keyed(tables: Iterator[pa.Table]) -> Iterator[tuple[Key, pa.Table]]:
    task = TaskContext.get()
    return (((0, task.partitionId() if task else 0, n), table) for n, table in enumerate(tables))


def _rows(edges: DataFrame, users: DataFrame | None, options: GraphOptions) -> DataFrame:
    names, wanted = edges.columns, parse_columns_option(options.columns)
    at = choose_columns("The DataFrame", names, len(names), wanted, weighted=options.weighted)
    if users is not None and "id" not in users.columns:
        raise InputError(f"The users need an id column, and have {', '.join(users.columns)}.")
    id_fields = [
        edges.schema[at.src],
        edges.schema[at.dst],
        *([users.schema["id"]] if users else []),
    ]
    for field in id_fields:
        if not isinstance(field.dataType, IntegralType | StringType):
            kind = field.dataType.simpleString()
            raise InputError(f"Column {field.name} holds {kind}. Cast ids to long or string.")
    id_type = "long" if all(isinstance(f.dataType, IntegralType) for f in id_fields) else "string"

    columns = [edges[at.src].cast(id_type).alias("src"), edges[at.dst].cast(id_type).alias("dst")]
    if at.weight is not None:
        if not isinstance(edges.schema[at.weight].dataType, NumericType):
            raise InputError(f"Column {names[at.weight]} is the weight. Cast it to a number.")
        columns.append(edges[at.weight].cast("double").alias("weight"))
    rows = edges.select(*columns, F.lit(True).alias("is_edge"))
    if users is None:
        return rows
    name = [F.col("name").cast("string")] if "name" in users.columns else []
    listed = users.select(
        F.col("id").cast(id_type).alias("src"), *name, F.lit(False).alias("is_edge")
    )
    return rows.unionByName(listed, allowMissingColumns=True)


def _check_and_measure(rows: DataFrame, is_text: bool) -> tuple[int, int]:
    """Refuse null ids and bad weights, and return the rows and the bytes of their text ids."""
    faults: dict[str, Column] = {
        "an id is null": F.col("src").isNull() | (F.col("is_edge") & F.col("dst").isNull())
    }
    if "weight" in rows.columns:
        is_usable = (F.col("weight") >= 0) & (F.col("weight") < float("inf"))  # NaN is above inf
        is_bad = F.col("is_edge") & ~F.coalesce(is_usable, F.lit(False))
        faults["a weight is null, negative, infinite or NaN"] = is_bad
    text_bytes = F.sum(F.octet_length("src") * 2) if is_text else F.lit(0)
    any_fault = reduce(or_, faults.values())
    count, size, has_fault = rows.agg(F.count("*"), text_bytes, F.max(any_fault)).collect()[0]
    if not count:
        raise InputError("The DataFrame has no edges.")
    for reason, is_fault in faults.items() if has_fault else ():
        for row in rows.where(is_fault).drop("is_edge", "name").take(1):
            raise InputError(f"In the DataFrame {reason}: {row}.")
    return count, size
