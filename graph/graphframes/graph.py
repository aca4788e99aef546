"""A graph on the GraphFrames engine."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Self

import pyarrow as pa
from graphframes import GraphFrame
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from tweetgraph.graph.base import Graph, Rows
from tweetgraph.graph.engine import Engine
from tweetgraph.graph.graphframes.store import Store
from tweetgraph.graph.options import LoadOptions, UserId
from tweetgraph.session import Session
from tweetgraph.workers.dataframes import collect_tables, to_frame
from tweetgraph.workers.executors import SparkParts
from tweetgraph.workers.parts import Key, Parts

_SMALL_BYTES = 128 << 20
_BYTES_PER_RESULT_ROW = 128  # with room for a text id and a name


def room_in_driver(session: Session) -> int:
    """The bytes that the driver deals with sooner than Python workers would start."""
    return min(_SMALL_BYTES, session.settings.memory)


@contextmanager
def _outside_the_plan(spark: SparkSession) -> Iterator[None]:
    """Spark makes up to 48 MB of rows a part of the plan, which every round would then go over."""
    key = "spark.sql.execution.arrow.localRelationThreshold"
    stated = spark.conf.get(key, None)
    spark.conf.set(key, "0")
    try:
        yield
    finally:
        if stated is None:
            spark.conf.unset(key)
        else:
            spark.conf.set(key, stated)


class FrameGraph(Graph):
    def __init__(self, session: Session, rows: Rows, options: LoadOptions, engine: Engine) -> None:
        super().__init__(session, rows, options, engine)
        self.store = Store(session)
        stored = self._as_frame(rows)
        if isinstance(rows.tables, SparkParts):
            stored, _ = self.store.save(stored)
        else:  # the JVM has its own copy already, and every round pays for each partition
            stored = stored.coalesce(session.spark.sparkContext.defaultParallelism)
        rows.release()
        self.rows = stored.where(F.col("dst").isNotNull()).drop("name")
        name = ["name"] if rows.has_names else []
        ends = stored.select(F.col("src").alias("id"), *name).unionByName(
            self.rows.select(F.col("dst").alias("id")), allowMissingColumns=True
        )
        users = ends.groupBy("id").agg(F.min("name").alias("name")) if name else ends.distinct()
        self.users, counted = self.store.save(users, size=F.count("*"))
        self.size, self.rows_read = counted["size"], int(rows.size.rows)

    def _as_frame(self, rows: Rows) -> DataFrame:
        kinds = {"src": rows.id_type, "dst": rows.id_type}
        if self.options.weighted:
            kinds["weight"] = pa.float64()
        if rows.has_names:
            kinds["name"] = pa.large_string()
        schema = pa.schema(kinds)

        def widened(item: tuple[Key, pa.Table]) -> pa.Table:
            return pa.concat_tables([schema.empty_table(), item[1]], promote_options="default")

        tables = rows.tables.map(widened)
        if isinstance(tables, SparkParts):
            return tables.executors.to_frame(tables, schema)
        with _outside_the_plan(self.session.spark):
            return to_frame(self.session.spark, tables.collect(), schema)

    def for_one_call(self, call: ExitStack) -> Self:
        other = super().for_one_call(call)
        other.session = call.enter_context(self.session.child())
        other.store = Store(other.session)
        return other

    def _has(self, user: UserId) -> bool:
        return not self.users.where(F.col("id") == user).isEmpty()

    @property
    def directed_rows(self) -> DataFrame:
        if not self.options.undirected:
            return self.rows
        back = self.rows.withColumns({"src": F.col("dst"), "dst": F.col("src")})
        return self.rows.unionByName(back.where(F.col("src") != F.col("dst")))

    def follows(self, weight: Column | None = None, *, keep_repeats: bool = False) -> DataFrame:
        """(src, dst, weight). `weight` merges a repeated pair's weights; without it they are 1."""
        rows = self.directed_rows
        if weight is not None:
            return rows.groupBy("src", "dst").agg(weight.alias("weight"))
        pairs = rows.select("src", "dst")
        return (pairs if keep_repeats else pairs.distinct()).withColumn("weight", F.lit(1.0))

    @cached_property
    def pairs(self) -> DataFrame:
        """The undirected simple graph, each edge once."""
        ordered = self.rows.where(F.col("src") != F.col("dst")).select(
            F.least("src", "dst").alias("src"), F.greatest("src", "dst").alias("dst")
        )
        return self.store.save(ordered.distinct())[0]

    def graphframe(self, edges: DataFrame) -> GraphFrame:
        return GraphFrame(self.users.select("id"), edges)

    def tables(self, values: DataFrame, missing: int | None = None) -> Parts[pa.Table]:
        """A row for each user, in id order, from values for some of them."""
        rows = self.users.join(values, "id", how="left")
        if missing is not None:
            rows = rows.fillna(missing, [name for name in values.columns if name != "id"])
        return self._sorted(rows)

    def in_order(self, values: DataFrame) -> Parts[pa.Table]:
        """The same from values for every user, which need no join unless there are names."""
        return self.tables(values) if "name" in self.users.columns else self._sorted(values)

    def _sorted(self, rows: DataFrame) -> Parts[pa.Table]:
        if self.size * _BYTES_PER_RESULT_ROW <= room_in_driver(self.session):
            table = pa.concat_tables(collect_tables(rows)).sort_by("id").combine_chunks()
            return self.session.threads.spread([table])
        # Saved first, because sorting runs its input twice.
        ordered = self.store.save(rows)[0].orderBy("id")
        return self.session.classic_executors.from_frame(ordered, iter).keep()
