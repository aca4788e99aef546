"""Tables and queries of Spark's catalog, in and out."""

import logging
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

import tweetgraph as tg
from tests.support import COMMAND, EXAMPLES, write
from tweetgraph.sinks.tables import TableTarget


@pytest.fixture
def social(spark):
    spark.sql("CREATE DATABASE social")
    follows = [(1, 2, "mon"), (2, 3, "mon"), (3, 1, "tue")]
    spark.createDataFrame(follows, "src int, dst int, day string").write.saveAsTable("social.f")
    yield lambda name: sorted(map(tuple, spark.table(f"social.{name}").collect()))
    spark.sql("DROP DATABASE social CASCADE")


def tables(spark):
    return {table.name for table in spark.catalog.listTables("social")}


def test_a_table_in_and_a_table_out(tweetgraph, spark, social):
    names = "--names \"sql:SELECT 3 AS id, 'Cy' AS name\""
    tweetgraph.ok(f"separation table:social.f {names} --from 1 -o table:social.hops")
    assert social("hops") == [(1, 0, None), (2, 1, None), (3, 2, "Cy")]
    again = "separation \"sql:SELECT * FROM social.f WHERE day = 'mon';\" --from 2"
    assert "--overwrite" in tweetgraph.refusal(f"{again} -o table:social.hops", 2)
    tweetgraph.ok(f"{again} -o table:social.hops --overwrite")
    assert social("hops") == [(1, None), (2, 0), (3, 1)]
    assert tables(spark) == {"f", "hops"}
    assert tweetgraph.values("wordcount table:social.f --text-column day") == {"mon": 2, "tue": 1}
    assert tg.degrees("table:social.f").degree.tolist() == [2, 2, 2]


@pytest.mark.parametrize("moment", ["writing", "renaming"])
def test_a_failed_overwrite_leaves_the_old_table(tweetgraph, spark, social, monkeypatch, moment):
    spark.range(2).write.saveAsTable("social.old")
    if moment == "writing":
        bad = spark.range(9).selectExpr("CASE WHEN id < 8 THEN id ELSE raise_error('no') END AS id")
        monkeypatch.setattr("tweetgraph.jobs.compute.result_frame", lambda *_: bad)
    else:
        rename = TableTarget._rename

        def failing(target, old, new):
            rename(target, "absent" if "_new_" in old else old, new)

        monkeypatch.setattr(TableTarget, "_rename", failing)
    with pytest.raises(Exception, match=r"no|absent"):
        tweetgraph("degrees table:social.f -o table:social.old --overwrite")
    assert (social("old"), tables(spark)) == ([(0,), (1,)], {"f", "old"})


def test_what_is_refused(tweetgraph, spark, social, request):
    logging.disable()  # as the command does
    request.addfinalizer(lambda: logging.disable(logging.NOTSET))
    spark.sql("CREATE VIEW social.v AS SELECT 1")
    write("e.txt", "1 2\n")
    for words, cause in {
        "table:social.absent": "cannot be found",
        "'table:social.f; DROP TABLE social.f'": "no table's name",
        "'sql:DROP TABLE social.f'": "Cannot read",
        "table:social.f e.txt": "whole input",
        "table:social.f --format edges": "only for files",
        "table:social.f -o table:Social.F --overwrite": "is an input",
        "e.txt -o table:social.v --overwrite": "is a view",
        "e.txt -o table:absent.t": "no database absent",
        "e.txt -o table:t --conf spark.sql.catalogImplementation=in-memory": "end with this run",
        "kafka://127.0.0.1:9/t": "median --follow",
    }.items():
        assert cause in tweetgraph.refusal(f"degrees {words}"), words
    assert len(social("f")) == 3


def test_a_later_job_reads_an_earlier_ones_table(tweetgraph, social):
    write("t.csv", "user,text\nann,hi @bo\n")
    write(
        "run.toml",
        """job = [
          { name = "network", input = "t.csv", output = "table:social.m" },
          { name = "degrees", input = "table:social.m", output = "a.txt" },
          { name = "components", input = "sql:SELECT * FROM social.m", output = "b.txt" },
        ]""",
    )
    tweetgraph.ok("run run.toml")
    assert Path("a.txt").read_text() == "ann\t0\t1\t1\nbo\t1\t0\t1\n"
    assert Path("b.txt").read_text() == "ann\tann\nbo\tann\n"


@pytest.mark.exhaustive
def test_the_commands_own_catalog_outlasts_the_run(tweetgraph):
    write("t.csv", "user,text\nann,hi @bo\n")
    for job in ("wordcount", "network"):
        subprocess.run([COMMAND, job, "t.csv", "-o", "table:m", "--overwrite"], check=True)
    subprocess.run([COMMAND, "components", "table:m", "-o", "c.txt"], check=True)
    assert Path("c.txt").read_text() == "ann\tann\nbo\tann\n"


DELTA = """
import tweetgraph as tg
from pyspark.sql import SparkSession
from tweetgraph.sinks.tables import TableTarget
from tweetgraph.session import Session
from tweetgraph.settings import Settings

spark = SparkSession.builder.config(map={
    "spark.master": "local[2]", "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1",
    "spark.jars.packages": "io.delta:delta-spark_4.3_2.13:4.5.0",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "1", "spark.sql.shuffle.partitions": "1",
}).getOrCreate()
spark.sql("CREATE TABLE f USING delta AS SELECT id AS src, id + 1 AS dst FROM range(3)")
spark.sql("DELETE FROM f WHERE src = 0")
with tg.read_graph(spark, "table:f") as graph:
    found = tg.separation(graph, 1)
assert found.collect() == [(1, 0), (2, 1), (3, 2)]
TableTarget(Session(Settings({}), spark), "table:f", overwrite=True).write(found)
assert spark.table("f").columns == ["id", "hops"]
assert spark.sql("SELECT * FROM f VERSION AS OF 0").count() == 3
"""


@pytest.mark.slow
def test_a_delta_table_is_read_by_its_log_and_keeps_its_history(tweetgraph, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    done = subprocess.run([sys.executable, "-c", DELTA], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def test_polars_and_duckdb_open_a_parquet_folder(tweetgraph):
    tweetgraph.ok(f"degrees {EXAMPLES}/follows.txt -o d.parquet")
    users = len(tweetgraph.rows(f"degrees {EXAMPLES}/follows.txt"))
    assert len(pl.read_parquet("d.parquet")) == users
    assert duckdb.sql("SELECT count(*) FROM 'd.parquet'").fetchall() == [(users,)]


def test_only_our_own_parts_are_overwritten(tweetgraph):
    write("e.txt", "1 2\n")
    write("out/.tweetgraph-manifest.json", '{"files": ["part-00003.tsv"]}')  # as 0.1.0 wrote it
    write("out/part-00003.tsv", "id\n")
    tweetgraph.ok("degrees e.txt -o out --overwrite")
    write("out/part-00001.tsv", "someone else's")
    assert "part-00001.tsv" in tweetgraph.refusal("degrees e.txt -o out --overwrite")
