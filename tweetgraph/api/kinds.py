"""Whatever a caller passes as an input, and the kind of table that goes back for it."""

import sys
from collections.abc import Callable, Iterable
from os import PathLike, fspath
from typing import Any, NamedTuple

import narwhals as nw
import pyarrow as pa

from tweetgraph.errors import InputError, UsageError
from tweetgraph.jobs.task import Given
from tweetgraph.options import listed
from tweetgraph.result import Result
from tweetgraph.session import Session
from tweetgraph.sources.local_frames import LocalFrame
lazy from tweetgraph.sinks.spark_frames import result_frame
lazy from tweetgraph.sources.spark_frames import SparkFrame


class Kind(NamedTuple):
    convert: Callable[[Session, Result], Any]
    spark: Any = None
    """The caller's SparkSession, if that is where the job runs."""


def _local(backend: Any) -> Kind:
    return Kind(lambda _, result: nw.from_arrow(result.table(), backend=backend).to_native())


PANDAS, ARROW = _local("pandas"), Kind(lambda _, result: result.table())


def is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the module, which must be loaded already if the value is of its class."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def on_spark(spark: Any) -> Kind:
    return Kind(result_frame, spark)


def as_input(value: Any, name: str) -> tuple[Given, Kind]:
    """`name` is what errors call a table."""
    if nw.dependencies.is_pyspark_dataframe(value) or is_instance(
        value, "pyspark.sql.connect.dataframe", "DataFrame"
    ):
        return SparkFrame(name, value), on_spark(value.sparkSession)
    value = value.collect() if nw.dependencies.is_polars_lazyframe(value) else value
    try:
        frame = nw.from_native(value, eager_only=True, pass_through=True)
        if isinstance(frame, nw.DataFrame):
            return LocalFrame(name, frame), _local(frame.implementation)
        if hasattr(value, "__arrow_c_stream__"):
            return LocalFrame(name, nw.from_native(pa.table(value))), ARROW
    except (nw.exceptions.NarwhalsError, pa.ArrowException) as error:
        raise InputError(f"{name} is no table with a name for each column: {error}") from None
    paths = listed(value)
    if value is None or not all(isinstance(path, str | PathLike) for path in paths):
        raise UsageError(
            "An input is a path, a pandas, Polars, Arrow or Spark table, a GraphFrame or a "
            f"NetworkX graph, not {type(value).__name__}."
        )
    return tuple(map(fspath, paths)), PANDAS


def networkx_tables(graph: Any, weight: str | None) -> tuple[pa.Table, pa.Table]:
    """Its edges and its users. As in NetworkX itself, an edge without the weight has 1."""
    users = _ids(graph)
    edges = list(graph.edges(data=weight or False, default=1))
    columns = {
        end: pa.array([edge[at] for edge in edges], users.type)
        for at, end in enumerate(("source", "target"))
    }
    if weight:
        if weight != "weight" and not any(weight in data for *_, data in graph.edges(data=True)):
            raise InputError(f"No edge of the graph has the attribute {weight}.")
        columns[weight] = pa.array([str(edge[2]) for edge in edges], pa.large_string())
    return pa.table(columns), pa.table({"id": users})


def _ids(nodes: Iterable[Any]) -> pa.Array:
    try:
        ids = pa.array(list(nodes))
        if pa.types.is_integer(ids.type) or ids.type in (pa.string(), pa.null()):
            return ids
    except pa.ArrowException, OverflowError, UnicodeError:
        pass
    raise InputError(
        "The graph's nodes must be all integers or all text. networkx.relabel_nodes(graph, str) "
        "makes them so."
    )
