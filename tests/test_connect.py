"""Spark Connect, against a real server with Spark's default heap. test_cases.py has more."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import tweetgraph as tg
from tests.support import COMMAND, EXAMPLES, ROOT, free_port, session_settings, write
from tweetgraph.sinks import spark_frames as results
from tweetgraph.sources import spark_frames
from tweetgraph.spark import connect as connecting

NO_STORAGE = {"spark.tweetgraph.scratch": "/dev/null/nowhere"}


@pytest.fixture
def chain(connect, monkeypatch):
    """Too many rows to come at the first asking."""
    monkeypatch.setattr(spark_frames, "_FEW_ROWS", 10)
    return connect.range(40, numPartitions=3).selectExpr("id AS src", "id + 1 AS dst")


def hops(frame):
    return [tuple(row) for row in frame.collect()]


@pytest.mark.parametrize("blocks", [1, 3])
def test_a_dataframe_in_and_out_with_nothing_left_behind(connect, chain, tmp_path, blocks):
    with session_settings(connect, {"spark.tweetgraph.scratch": str(tmp_path)}):
        found = tg.separation(chain, 0, blocks=blocks)
    assert type(found) is type(chain)
    assert list(tmp_path.iterdir()) == []
    assert hops(found) == [(n, n) for n in range(41)]
    assert tg.totals(found)["blocks"] == blocks


def test_a_graph_that_fits_needs_no_shared_storage(connect, chain):
    with session_settings(connect, NO_STORAGE):
        assert hops(tg.separation(chain, 38, 40)) == [(38, 0), (39, 1), (40, 2)]
        assert hops(tg.separation(chain, 40, 38)) == []
        with pytest.raises(tg.TweetgraphError, match=r"set spark\.tweetgraph\.scratch"):
            tg.degrees(chain, blocks=3)


def test_a_graph_that_does_not_fit_stays_on_the_executors(connect, chain):
    many = chain.crossJoin(connect.range(9)).drop("id")
    with session_settings(connect, {"spark.tweetgraph.memory": "5000"}):
        found = tg.components(many)
    assert tg.totals(found)["blocks"] > 1
    assert hops(found) == [(n, 0) for n in range(41)]


def test_a_large_result_outlives_the_call(chain, monkeypatch):
    monkeypatch.setattr(results, "_BY_VALUE_BYTES", 0)
    assert hops(tg.separation(chain, 0)) == [(n, n) for n in range(41)]


def test_posts(connect):
    tweets = tg.read_tweets(connect, EXAMPLES / "tweets.csv")
    for job in (tg.median, tg.network):
        assert job(tweets).toPandas().equals(job(EXAMPLES / "tweets.csv"))


@pytest.mark.parametrize(
    "words", ["degrees e.txt --engine graphframes", "degrees s3a://b/e.txt", "median kafka"]
)
def test_what_connect_cannot_do_gets_one_line(tweetgraph, connect_url, words):
    write("e.txt", "1 2\n")
    words = words.replace("kafka", "kafka://127.0.0.1:9/t --once --checkpoint state -o m.txt")
    message = tweetgraph.refusal(f"{words} --remote {connect_url}", 2)
    assert (message.count("\n"), "not Spark Connect" in message) == (1, True)


@pytest.mark.parametrize("program", [COMMAND, ROOT / "spark-submit.sh"])
def test_a_query_into_a_table_with_no_java(tweetgraph, connect, connect_url, program):
    query = "sql:SELECT id AS src, 9 AS dst FROM range(3)"
    words = [program, "degrees", query, "-o", "table:remote", "--overwrite", "--json"]
    environment = {"PATH": "/usr/bin:/bin", "JAVA_HOME": "/nowhere"}
    done = subprocess.run(
        [*words, "--remote", f"{connect_url}/;user_id=ann;x-password=hunter22"],
        env=environment | {"TWEETGRAPH_PYTHON": sys.executable},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["master"].startswith(connect_url)
    assert "hunter22" not in done.stdout + done.stderr
    connect.catalog.refreshTable("remote")
    assert connect.table("remote").where("id = 9").first().followers == 3
    assert list(Path().iterdir()) == []


def test_a_server_that_is_not_there(monkeypatch, tmp_path):
    script = (
        f"import {connecting.__name__} as c, tweetgraph.jobs.main as m;"
        "c._PATIENCE_SECONDS = 1; m.main()"
    )
    words = ["degrees", "table:t", "--remote", f"sc://127.0.0.1:{free_port()}", "--quiet"]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: No Spark Connect server answered at sc://127.0.0.1")
