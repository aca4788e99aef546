"""The library on tables that are not Spark's. tests/test_api.py has Spark's."""

import os
import random
import subprocess
import sys
from datetime import UTC, datetime

import duckdb
import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tweetgraph as tg
from tests.post_writers import conversation, v1
from tests.support import EXAMPLES, ROOT, write

FOLLOWS = {"src": [1, 2, 3, 3], "dst": [2, 3, 1, 4], "weight": [4.0, 1.0, 1.0, 0.5]}
FOLLOWERS = {1: 1, 2: 1, 3: 1, 4: 1}
KINDS = pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])


def column(table, name):
    table = pa.table(table)
    return dict(zip(table.column(0).to_pylist(), table[name].to_pylist(), strict=True))


WITHOUT_JAVA = """
import sys, networkx as nx, pandas as pd, polars as pl, pyarrow as pa, tweetgraph as tg
from tweetgraph.jobs.catalog import NAMES
edges = {"src": [1, 2, 3, 1, 3], "dst": [2, 3, 1, 4, 5], "weight": [1, 1, 1, 1, 1]}
posts = {"user": ["ann", "cy"], "text": ["hi @bo", "tea @di"], "date": ["2024-03-01"] * 2}
extra = {"separation": [1], "dijkstra": [1], "recommend": [1], "report": ["r.html"]}
extra["similar"] = [2]
for job in NAMES:
    is_text = job in ("wordcount", "median", "network", "timeline", "topics")
    tables = [kind(posts if is_text else edges) for kind in (pd.DataFrame, pl.DataFrame, pa.table)]
    answers = []
    for given in tables + ([] if is_text else [nx.DiGraph(zip(edges["src"], edges["dst"]))]):
        options = {"overwrite": True} if job == "report" else {}
        result = getattr(tg, job)(given, *extra.get(job, []), **options)
        assert type(result) is (pd.DataFrame if isinstance(given, nx.Graph) else type(given))
        answers.append(pa.table(result).to_pylist())
    assert answers[0] and all(answer == answers[0] for answer in answers), (job, answers)
    print(job)
assert "pyspark" not in sys.modules
"""


def test_every_job_on_every_table_with_no_java(tmp_path):
    environment = os.environ | {"PATH": str(tmp_path), "JAVA_HOME": str(tmp_path)}
    words = [sys.executable, "-c", WITHOUT_JAVA]
    done = subprocess.run(words, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.split()) >= 14


@pytest.mark.parametrize(
    ("given", "gives"),
    [
        (lambda: pd.DataFrame(FOLLOWS, index=list("abcd")).convert_dtypes(), pd.DataFrame),
        (lambda: pd.DataFrame(FOLLOWS).astype("category"), pd.DataFrame),
        (lambda: pd.DataFrame(zip(*FOLLOWS.values(), strict=True)), pd.DataFrame),
        (lambda: pd.DataFrame(FOLLOWS | {"notes": [1, "a", {}, None]}), pd.DataFrame),
        (lambda: pl.LazyFrame(FOLLOWS).cast({"src": pl.UInt32, "dst": pl.Int8}), pl.DataFrame),
        (lambda: pa.record_batch(FOLLOWS), pa.Table),
        (lambda: pa.table(FOLLOWS).to_reader(1), pa.Table),
        (lambda: duckdb.from_arrow(pa.table(FOLLOWS)), pa.Table),
    ],
)
def test_tables_as_people_have_them(given, gives):
    distances = tg.dijkstra(given(), 1)
    assert type(distances) is gives
    assert column(distances, "distance") == {1: 0, 2: 4, 3: 5, 4: 5.5}


@pytest.mark.parametrize(
    "given",
    [
        pd.DataFrame,
        lambda ends: pd.DataFrame(ends).astype("category"),
        lambda ends: pl.DataFrame(ends).cast(pl.Categorical),
        lambda ends: pa.table(ends).cast(pa.schema(dict.fromkeys(ends, pa.string_view()))),
    ],
)
@pytest.mark.parametrize("other", ["2", " 2"])
def test_text_ids_stay_as_they_are_so_that_results_join_back(given, other):
    found = tg.degrees(given({"src": ["10", other], "dst": ["9", "10"]}))
    assert column(found, "followers") == {"10": 1, other: 0, "9": 1}


@KINDS
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"dst": ["2", "3", "1", None]}, "row 4: an id is missing"),
        ({"dst": ["2", "3", "1", "nan"]}, "row 4: an id is missing"),
        ({"dst": [2.0, 3.0, 1.0, 4.0]}, "cannot hold ids exactly"),
        ({"weight": [1, 1, -1, 1]}, "row 3: the weight is negative"),
        ({"weight": [[1]] * 4}, "holds no numbers"),
    ],
)
def test_a_table_has_the_checks_of_a_file(kind, changes, cause):
    with pytest.raises(tg.InputError, match=cause):
        tg.dijkstra(kind(FOLLOWS | changes), 1)


def test_bad_rows_may_be_skipped_and_are_counted():
    found = tg.degrees(pl.DataFrame(FOLLOWS | {"dst": [2, 3, 1, None]}), skip_bad_lines=True)
    assert (len(found), tg.totals(found)["skipped_lines"]) == (3, 1)
    with pytest.raises(tg.UsageError, match="made from it"):
        tg.totals(found.head())


def test_a_column_of_numbers_and_text_is_refused():
    with pytest.raises(tg.InputError, match="dst mixes"):
        tg.degrees(pd.DataFrame({"src": [1, 2], "dst": [2, "a"]}))


def test_tables_and_files_mix(tweetgraph):
    edges, names = write("e.txt", "1 2\n"), write("n.csv", "id,name\n1,Ann\n7,Di\n")
    expected = {1: "Ann", 2: None, 7: "Di"}
    assert column(tg.degrees(edges, users=pl.read_csv(names)), "name") == expected
    assert column(tg.degrees(pa.table({"a": [1], "b": [2]}), names=names), "name") == expected
    aged = pd.DataFrame({"id": [7], "age": [30]})
    assert list(tg.cores(edges, users=aged).columns) == ["id", "core"]


def test_a_networkx_graph_keeps_its_direction_loners_and_weights():
    graph = nx.les_miserables_graph()
    graph.add_node("Nobody")
    ranks = tg.pagerank(graph, weighted=True, tolerance=1e-12)
    assert column(ranks, "rank") == pytest.approx(nx.pagerank(graph, tol=1e-14, max_iter=500))
    roads = nx.MultiDiGraph([(1, 2, {"km": 5}), (1, 2, {"km": 3}), (2, 3), (4, 1)])
    found = tg.dijkstra(roads, 1, columns=["source", "target", "km"])
    assert found.fillna(-1)["distance"].tolist() == [0, 3, 4, -1]
    assert column(tg.components(nx.empty_graph(2)), "component") == {0: 0, 1: 1}
    with pytest.raises(tg.InputError, match="relabel_nodes"):
        tg.degrees(nx.grid_2d_graph(2, 2))


@pytest.mark.parametrize(
    "call",
    [
        lambda edges: tg.triangles(edges, weighted=True),
        lambda edges: tg.stats(edges, only=1),
        lambda edges: tg.degrees(edges, separator="tab"),
        lambda edges: tg.wordcount(edges, shards=2),
        lambda edges: tg.degrees(tg.load_graph(edges), blocks=2),
        lambda edges: tg.degrees(tg.load_graph(edges), users=edges),
        lambda edges: tg.degrees(edges.to_dict()),
    ],
)
def test_an_argument_of_no_use_is_an_error(call):
    with pytest.raises(tg.UsageError):
        call(pd.DataFrame(FOLLOWS))


def test_a_loaded_graph_says_what_it_is_and_gives_its_own_kind():
    with tg.load_graph(pl.DataFrame(FOLLOWS), weighted=True) as graph:
        facts = "4 users, 4 rows, directed, weighted, one block in the driver"
        assert repr(graph) == f"<LoadedGraph: {facts}>"
        assert tg.dijkstra(graph, 1, 3).rows() == [(1, 0), (2, 4), (3, 5)]
    assert "closed" in repr(graph)
    with tg.read_graph(EXAMPLES / "follows.txt", EXAMPLES / "users.tsv") as graph:
        assert tg.degrees(graph, only=1)["name"].tolist() == ["Cleo Rowan"]


def test_several_blocks_use_the_programs_own_spark(spark):
    edges = pd.DataFrame(FOLLOWS)
    found = tg.degrees(edges, blocks=2)
    assert (column(found, "followers"), tg.totals(found)["blocks"]) == (FOLLOWERS, 2)
    assert spark.range(3).count() == 3


def test_the_table_of_posts(tweetgraph):
    write("t.csv", "id,user,date,text\n7,ann,2024-03-01,@bo #Tea at x.com/a\n")
    posts = tg.read_tweets("t.csv")
    assert pa.table(posts).to_pylist() == [
        {
            **{"tweet": 1, "text": "@bo #Tea at x.com/a", "author": "ann"},
            **{"retweet_of": None, "reply_to": None, "id": "7"},
            **{"time": datetime(2024, 3, 1, tzinfo=UTC), "lang": None, "quote_of": None},
            **{"mentions": ["bo"], "hashtags": ["Tea"], "urls": ["x.com/a"]},
        }
    ]
    assert tg.network(posts, since=datetime(2024, 1, 1)).values.tolist() == [["ann", "bo", 1]]


@pytest.mark.parametrize("kind", [pd.DataFrame, pd.json_normalize, pl.DataFrame])
def test_nested_posts_in_a_table(kind):
    posts = [post for post in conversation(random.Random(1)) if not post.retweet]
    found = tg.network(kind(list(map(v1, posts))), kind="replies")
    expected = {(post.author, post.reply.author) for post in posts if post.reply}
    assert expected <= {(row["src"], row["dst"]) for row in pa.table(found).to_pylist()}


@pytest.mark.slow
def test_the_example_notebook_runs_and_shows_progress():
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", 4)
    slow = "tg.pagerank(graph, iterations=100_000);"
    notebook.cells.append(nbformat.v4.new_code_cell(slow))
    shown = []

    class Watching(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            shown.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *rest)

    Watching(notebook, resources={"metadata": {"path": ROOT / "examples"}}).execute()
    assert any("<LoadedGraph: 300 users" in text for text in shown)
    assert any(text.startswith("PageRank, round") for text in shown)
    assert [output["data"]["text/plain"] for output in notebook.cells[-1].outputs] == [""]
