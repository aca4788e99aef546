import gc
from functools import partial
from pathlib import Path

import pytest
from chispa import assert_approx_df_equality, assert_df_equality

import tweetgraph as tg
from tests.support import session_settings, write
from tweetgraph.api import calls
from tweetgraph.settings import Settings
from tweetgraph.sinks import spark_frames as results
from tweetgraph.sources import spark_frames

ON_ENGINES = pytest.mark.parametrize(
    "options", [{}, {"blocks": 3}, {"engine": "graphframes"}], ids=str, indirect=True
)


@pytest.fixture
def options(request):
    if "engine" in request.param:
        request.getfixturevalue("graphframes_jar")
    return request.param


@pytest.fixture
def follows(spark):
    rows = [(1, 2, 4.0), (2, 3, 1.0), (3, 1, 1.0), (3, 4, 0.0)]
    return spark.createDataFrame(rows, "follower int, followee int, cost double")


def check(frame, rows, schema):
    expected = frame.sparkSession.createDataFrame(rows, schema)
    assert_approx_df_equality(frame, expected, 1e-6, ignore_nullable=True)


@ON_ENGINES
def test_a_dataframe_in_and_a_dataframe_out(spark, follows, options):
    users = spark.createDataFrame([(4, "Di"), (9, None)], "id long, name string")
    check(
        tg.dijkstra(follows, 2, users=users, only=[4, 9], **options),
        [(4, 1.0, "Di"), (9, None, None)],
        "id long, distance double, name string",
    )


def test_one_load_serves_every_algorithm(follows):
    with tg.load_graph(follows) as graph:
        check(
            tg.degrees(graph, only=3),
            [(3, 1, 2, 3)],
            "id long, followers long, following long, degree long",
        )
        check(
            tg.separation(graph, 4, 1, undirected=True),
            [(4, 0), (3, 1), (1, 2)],
            "id long, hops long",
        )
        check(tg.separation(graph, 4, 1), [], "id long, hops long")
        check(tg.pagerank(graph, iterations=0, only=1), [(1, 0.25)], "id long, rank double")
        check(
            tg.components(graph, strong=True, only=[3, 4]),
            [(3, 1), (4, 4)],
            "id long, component long",
        )
        check(
            tg.triangles(graph, only=3),
            [(3, 1, 1 / 3)],
            "id long, triangles long, clustering double",
        )
        check(tg.cores(graph, only=[1, 4]), [(1, 2), (4, 1)], "id long, core long")
        check(tg.communities(graph, resolution=0.1, only=4), [(4, 1)], "id long, community long")
        assert [(row.id, row.mutuals) for row in tg.recommend(graph, 1).collect()] == [
            (3, 1),
            (4, 0),
        ]
        assert dict(tg.stats(graph).collect())["triangles"] == 1
        with pytest.raises(tg.UsageError, match="weighted=True"):
            tg.dijkstra(graph, 1)
    with pytest.raises(tg.UsageError, match="closed"):
        tg.degrees(graph)


@pytest.mark.parametrize(
    ("rows", "schema", "cause"),
    [
        ([(1, None, 1.0)], "src long, dst long, weight double", "an id is missing"),
        ([(1, 2, float("nan"))], "src long, dst long, weight double", "NaN"),
        ([(1, 2, -1.0)], "src long, dst long, weight double", "negative"),
        ([(1.0, 2.0, 1.0)], "src double, dst double, weight double", "integers or text"),
        ([(1, 2, 3)], "src long, dst long, time long", "known to be the weight"),
        ([], "src long, dst long, weight double", "no edges"),
    ],
)
def test_a_bad_frame_is_refused(spark, rows, schema, cause):
    with pytest.raises(tg.InputError, match=cause):
        tg.dijkstra(spark.createDataFrame(rows, schema), 1)


def test_a_graphframe_comes_back_ready_for_motifs(spark, graphframes_jar):
    from graphframes import GraphFrame

    users = spark.createDataFrame(
        [("a", "Ann", 30), ("b", "Bo", 40), ("c", "Cy", 50)], "id string, name string, age int"
    )
    graph = GraphFrame(users, spark.createDataFrame([("a", "b")], "src string, dst string"))
    counted = tg.with_result(graph, tg.degrees(graph))
    motifs = counted.find("(x)-[]->(y)").select("x.name", "y.age", "y.followers")
    check(motifs, [("Ann", 40, 1)], "name string, age int, followers long")
    assert counted.vertices.where("degree = 0").first().name == "Cy"


def test_tweets_keep_their_order(spark, tmp_path):
    write(tmp_path / "a.txt", "b a\n\nb\n")
    write(tmp_path / "b.csv", "user,text\nann,a b @cy\n")
    tweets = tg.read_tweets(spark, tmp_path)
    expected = [(1, "b a", None), (2, "b", None), (3, "a b @cy", "ann")]
    check(
        tweets.select("tweet", "text", "author"), expected, "tweet long, text string, author string"
    )
    medians = [(1, 2, 2.0), (2, 1, 1.5), (3, 3, 2.0)]
    check(tg.median(tweets), medians, "tweet long, unique_words long, median double")
    check(tg.wordcount(tweets), [("@cy", 1), ("a", 2), ("b", 3)], "word string, count long")
    check(tg.network(tweets), [("ann", "cy", 1)], "src string, dst string, weight long")
    check(tg.median(tweets.limit(0)), [], "tweet long, unique_words long, median double")


def test_a_large_result_outlives_the_call(spark, follows, monkeypatch, tmp_path):
    expected = tg.degrees(follows)
    monkeypatch.setattr(results, "_BY_VALUE_BYTES", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with tg.load_graph(follows) as graph:
        result = tg.degrees(graph)
        assert [path.name for path in tmp_path.glob("*/*")] == [".tweetgraph-scratch"]
    assert list(tmp_path.iterdir()) == []
    assert_df_equality(result, expected)


@pytest.mark.parametrize(
    "values",
    [
        {"spark.tweetgraph.inProcess": "false"},
        {"spark.tweetgraph.memory": "100"},
        {"spark.sql.execution.arrow.useLargeVarTypes": "true"},
        {"spark.sql.execution.arrow.maxRecordsPerBatch": "1"},
    ],
    ids=str,
)
def test_the_sessions_settings_leave_the_answer_alone(spark, values):
    tweets = spark.createDataFrame([("b é",), (None,), ("b",), ("a b é",)], "text string")
    with session_settings(spark, values):
        check(tg.wordcount(tweets), [("a", 1), ("b", 3), ("é", 2)], "word string, count long")
        assert [row.median for row in tg.median(tweets).collect()] == [2, 1.5, 2]


def test_a_frame_is_computed_with_the_sessions_sql_settings(spark):
    # Only the legacy parser takes a date with text after it, and tasks look that setting up.
    rows = spark.createDataFrame([(1, 2, "2020-01-05 late")], "src long, dst long, day string")
    with session_settings(spark, {"spark.sql.legacy.timeParserPolicy": "LEGACY"}):
        recent = rows.where("to_date(day, 'yyyy-MM-dd') > '2020-01-01'").drop("day")
        check(tg.components(recent), [(1, 1), (2, 1)], "id long, component long")


@pytest.mark.parametrize("master", ["local[2]", "spark://cluster"])
def test_a_frame_keeps_its_order_with_or_without_a_shared_disk(spark, monkeypatch, master):
    monkeypatch.setattr(spark_frames, "_FETCH_BYTES", 2000)
    monkeypatch.setattr(calls, "settings_of", lambda _: Settings({"spark.master": master}))
    monkeypatch.setattr("tweetgraph.workers.executors._ship_code", lambda _: None)
    chain = spark.range(300, numPartitions=3).selectExpr("id AS src", "id + 1 AS dst")
    assert tg.separation(chain, 0).collect() == [(n, n) for n in range(301)]
    words = "array_join(transform(sequence(0, id % 7), n -> string(n)), ' ') AS text"
    tweets = spark.range(300, numPartitions=3).selectExpr(words)
    with session_settings(spark, {"spark.sql.execution.arrow.maxRecordsPerBatch": "8"}):
        counts = [row.unique_words for row in tg.median(tweets).collect()]
    assert counts == [n % 7 + 1 for n in range(300)]


@ON_ENGINES
def test_a_frame_is_computed_once(spark, options):
    computed = spark.sparkContext.accumulator(0)

    def edge(number):
        computed.add(1)
        return number, number + 1

    rows = spark.sparkContext.parallelize(range(10), 3).map(edge)
    assert tg.degrees(spark.createDataFrame(rows, "src long, dst long"), **options).count() == 11
    assert computed.value == 10


def test_graphframes_with_no_room_in_the_driver(spark, graphframes_jar):
    follows = spark.createDataFrame([("b", "a"), ("c", "a"), ("c", "a")], "src string, dst string")
    with session_settings(spark, {"spark.tweetgraph.memory": "1"}):
        check(
            tg.degrees(follows),
            [("a", 2, 0, 2), ("b", 0, 1, 1), ("c", 0, 1, 1)],
            "id string, followers long, following long, degree long",
        )


@pytest.mark.parametrize(
    "name",
    [pytest.param(int, marks=pytest.mark.exhaustive), "{:02}".format],
    ids=["integers", "text"],
)
@pytest.mark.slow
def test_graphframes_joins_chains_longer_than_its_quick_rounds(spark, graphframes_jar, name):
    links = [(name(n + 1), name(n)) for n in range(59) if n != 39]
    found = tg.components(spark.createDataFrame(links, ["src", "dst"]), engine="graphframes")
    assert found.collect() == [(name(n), name(0 if n < 40 else 40)) for n in range(60)]


@pytest.mark.parametrize(
    "job",
    [tg.components, partial(tg.components, strong=True), tg.cores],
    ids=["weak", "strong", "cores"],
)
def test_text_ids_leave_nothing_in_sparks_cache(spark, graphframes_jar, job):
    follows = spark.createDataFrame([("a", "b"), ("b", "a")], ["src", "dst"])
    assert job(follows, engine="graphframes").count() == 2
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_a_bad_request_is_refused_before_the_tweets_are_computed(spark):
    tweets = spark.range(1).selectExpr("string(raise_error('computed')) AS text")
    with pytest.raises(tg.UsageError, match="kind"):
        tg.wordcount(tweets, kind="emoji")
    with pytest.raises(tg.InputError, match="no author column"):
        tg.network(tweets)


@pytest.mark.slow
def test_200_calls_leave_the_session_as_they_found_it(
    spark, follows, graphframes_jar, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    context, tweets = spark.sparkContext, spark.createDataFrame([("a b",)], "text string")

    def footprint():
        return (
            set(context._jsc.getPersistentRDDs()),
            spark._jsparkSession.sharedState().cacheManager().isEmpty(),
            list(tmp_path.iterdir()),
            sorted(Path(context._temp_dir).iterdir()),
            spark.sql("SET").collect(),
            (context.getCheckpointDir(), context.pythonExec),
        )

    gc.collect()
    before = footprint()
    results = [
        tg.components(follows, engine="graphframes"),
        tg.components(follows, strong=True, engine="graphframes"),
        tg.pagerank(follows, iterations=1, engine="graphframes"),
        tg.triangles(follows, blocks=2),
        tg.wordcount(tweets),
    ]
    with pytest.raises(tg.NotConverged):
        tg.pagerank(follows, max_iterations=1, blocks=2)
    with tg.load_graph(follows) as graph:
        results += [tg.pagerank(graph) if n % 10 else tg.degrees(follows) for n in range(194)]
    after = footprint()
    assert after[0] <= before[0]  # Spark may have freed what other tests left
    assert after[1:] == before[1:]
    assert [result.count() for result in results[:7]] == [4, 4, 4, 4, 2, 4, 4]
