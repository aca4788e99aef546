"""Components and cores on GraphFrames: the library's own algorithms, with our labels."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from tweetgraph.graph.frames.graph import FrameGraph
from tweetgraph.parts import Parts

_UNTIL_DONE = 2**31 - 2


def _kept(graph: FrameGraph, result: DataFrame) -> DataFrame:
    """Take a copy of a result that the library has left cached."""
    try:
        return graph.store.settle(result)[0]
    finally:
        result.unpersist(blocking=True)


def label_components(graph: FrameGraph, *, strong: bool) -> tuple[Parts[pa.Table], int, int]:
    """The rows, the number of components, and the size of the largest."""
    frame = graph.graphframe(graph.rows.select("src", "dst"))
    with graph.store.library_call():
        if strong:
            found = _kept(graph, frame.stronglyConnectedComponents(maxIter=_UNTIL_DONE))
        else:
            # -1 leaves skewed joins to Spark, which the library recommends.
            found = _kept(graph, frame.connectedComponents(broadcastThreshold=-1))
    # The library's labels are opaque for text ids.
    groups, totals = graph.store.settle(
        found.groupBy("component").agg(F.min("id").alias("lowest"), F.count("*").alias("size")),
        count=F.count("*"),
        largest=F.max("size"),
    )
    labels = found.join(groups, "component", how="inner").select(
        "id", F.col("lowest").alias("component")
    )
    return graph.tables(labels), totals["count"], totals["largest"]


def core_numbers(graph: FrameGraph) -> Parts[pa.Table]:
    frame = graph.graphframe(graph.pairs)
    with graph.store.library_call():
        found = _kept(graph, frame.k_core())
    return graph.tables(found.select("id", F.col("kcore").cast("long").alias("core")), missing=0)
