"""Programs on a PySpark session. Arguments: TOOL INPUT OUTPUT_FOLDER SOURCE JOB."""

import os
import sys
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from benchmarks.peers.phases import timed

SETTINGS = {
    "spark.master": "local[*]",
    "spark.driver.memory": "14g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
    "spark.shuffle.compress": "false",
    "spark.ui.enabled": "false",
    "spark.log.level": "ERROR",
}


def read_edges(spark: SparkSession, path: str, *, weighted: bool = False) -> DataFrame:
    if path.endswith(".parquet"):
        return spark.read.parquet(path)
    return spark.read.csv(path, "src long, dst long" + ", weight double" * weighted, sep=" ")


def graphframes(spark: SparkSession, path: str, source: int, job: str) -> DataFrame:
    from graphframes import GraphFrame
    from graphframes.lib import Pregel

    with timed("load"):
        edges = read_edges(spark, path, weighted=job == "dijkstra")
        edges = (edges.distinct() if job in ("degrees", "pagerank") else edges).persist()
        users = edges.select(F.explode(F.array("src", "dst")).alias("id")).distinct().persist()
        users.count()
    graph = GraphFrame(users, edges)
    if job == "degrees":
        return graph.degrees
    if job == "separation":  # it measures to the landmark
        backwards = GraphFrame(users, edges.toDF("dst", "src"))
        found = backwards.shortestPaths([source], algorithm="graphx")
        return found.select("id", F.try_element_at("distances", F.lit(source).cast("long")))
    if job == "pagerank":
        return graph.pageRank(maxIter=20).vertices
    if job == "components":
        return graph.connectedComponents(algorithm="graphx")
    if job == "triangles":
        from pyspark import StorageLevel

        return graph.triangleCount(StorageLevel.MEMORY_AND_DISK_DESER).select("id", "count")
    offer = Pregel.src("distance") + Pregel.edge("weight")
    is_nearer = F.coalesce(offer < Pregel.dst("distance"), offer.isNotNull())
    return (
        graph.pregel.setMaxIter(100_000)
        .setEarlyStopping(True)
        .setUseLocalCheckpoints(True)
        .required_edge_columns("weight")
        .withVertexColumn(
            "distance", F.when(F.col("id") == source, 0.0), F.least("distance", Pregel.msg())
        )
        .sendMsgToDst(F.when(is_nearer, offer))
        .aggMsgs(F.min(Pregel.msg()))
        .run()
        .select("id", "distance")
    )


def sql(spark: SparkSession, path: str, _source: int, _job: str) -> DataFrame:
    """Degrees, by a stock script with one query."""
    ends = read_edges(spark, path).select(F.explode(F.array("src", "dst")).alias("id"))
    return ends.groupBy("id").count()


def library(spark: SparkSession, path: str, _source: int, _job: str) -> DataFrame:
    """tweetgraph's PageRank, given a DataFrame that Spark reads."""
    import tweetgraph

    return tweetgraph.pagerank(read_edges(spark, path), iterations=20)


def main(tool: str, path: str, output: str, source: str, job: str) -> None:
    settings = dict(SETTINGS)
    if tool == "graphframes":
        from tweetgraph.graph.graphframes.jar import coordinates

        settings["spark.jars.packages"] = coordinates()
    if tool == "connect":  # PySpark starts a server with these settings
        settings["spark.remote"] = settings.pop("spark.master")
        settings["spark.connect.grpc.binding.address"] = "127.0.0.1"
    with timed("start"):
        spark = SparkSession.builder.config(map=settings).getOrCreate()
    program = {"graphframes": graphframes, "sql": sql}.get(tool, library)
    rows = program(spark, path, int(source), job)
    rows.write.csv(str(Path(output, job)), sep="\t", header=program is library)
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
