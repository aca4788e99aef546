"""PageRank's rounds on GraphFrames. The library's pageRank ignores weights and drops sinks' rank."""

from collections.abc import Callable

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from tweetgraph.graph.base import UserId
from tweetgraph.graph.frames.graph import FrameGraph
from tweetgraph.parts import Parts


class FrameWalk:
    def __init__(self, graph: FrameGraph, restarts: list[UserId], weighted: bool) -> None:
        self.graph = graph
        weight = F.sum("weight") if weighted else None
        follows = graph.follows(weight, keep_repeats=graph.options.keep_duplicates)
        # One row a user, so that a round joins users to users and never shuffles the edges.
        followed = follows.groupBy(F.col("src").alias("id")).agg(
            F.sum("weight").alias("outflow"),
            F.collect_list(F.struct("dst", "weight") if weighted else "dst").alias("followed"),
        )
        self.followed = followed.where(F.col("outflow") > 0).persist()
        graph.session.callback(self.followed.unpersist, blocking=True)
        self.weighted = weighted
        self.restart = F.lit(1 / graph.size)
        if restarts:
            self.restart = F.col("id").isin(restarts).cast("double") / len(restarts)
        self._settle(
            graph.users.join(self.followed, "id", how="left").select(
                "id",
                F.col("outflow").isNull().alias("is_sink"),
                F.lit(1 / graph.size).alias("rank"),
                F.lit(0.0).alias("change"),
            )
        )

    def _settle(self, state: DataFrame) -> float:
        sink_rank = F.sum(F.when(F.col("is_sink"), F.col("rank")))
        self.state, sums = self.graph.store.settle(state, sinks=sink_rank, change=F.sum("change"))
        self.sink_rank = sums["sinks"] or 0.0
        return float(sums["change"])

    def step(self, update: Callable[[Column, float, Column], Column]) -> float:
        old = self.state
        sent = self.followed.join(old, "id", how="inner").select(
            (F.col("rank") / F.col("outflow")).alias("share"), F.explode("followed").alias("edge")
        )
        share = F.col("share") * F.col("edge.weight") if self.weighted else F.col("share")
        messages = sent.select(
            F.col("edge.dst" if self.weighted else "edge").alias("id"), share.alias("inflow")
        )
        # A union brings each user's old state to their messages with no second join.
        received = (
            messages.unionByName(old.drop("change"), allowMissingColumns=True)
            .groupBy("id")
            .agg(*(F.max(c).alias(c) for c in ("is_sink", "rank")), F.sum("inflow").alias("inflow"))
        )
        rank = update(F.coalesce("inflow", F.lit(0.0)), self.sink_rank, self.restart)
        change = self._settle(
            received.select(
                "id", "is_sink", rank.alias("rank"), F.abs(rank - F.col("rank")).alias("change")
            )
        )
        self.graph.store.discard(old)
        return change

    def ranks(self) -> Parts[pa.Table]:
        self.followed.unpersist(blocking=True)
        return self.graph.tables(self.state.select("id", "rank"))
