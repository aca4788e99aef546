"""Published answers, and answers from igraph, for the data sets in TWEETGRAPH_DATA."""

import gzip
import math
from collections import Counter

import pytest

from tests.support import engines, write

# On Spark these take minutes in all, so only `make test-all` runs them there.
all_engines = pytest.mark.parametrize(
    "engine",
    [
        "--blocks 1",
        pytest.param("--blocks 3", marks=pytest.mark.exhaustive),
        pytest.param("--engine graphframes", marks=pytest.mark.exhaustive),
    ],
    indirect=True,
)

SNAP = {  # nodes, edges, largest weak, largest strong, triangles, clustering
    "twitter_combined.txt.gz": (81_306, 1_768_149, 81_306, 68_413, 13_082_506, 0.5653),
    "facebook_combined.txt.gz --undirected": (4_039, 88_234, 4_039, 4_039, 1_612_010, 0.6055),
    "email-Eu-core.txt.gz": (1_005, 25_571, 986, 803, 105_461, 0.3994),
    "CA-GrQc.txt --undirected": (5_242, 14_496, 4_158, 4_158, 48_260, 0.5296),
    "higgs-retweet_network.edgelist.gz": (256_491, 328_132, 223_833, 984, 21_172, 0.0156),
}


@pytest.mark.parametrize("name", SNAP)
def test_stats_reproduce_snap(tweetgraph, data, name):
    found = tweetgraph.values(f"stats {data}/snap/{name}")
    keys = ("nodes", "edges", "wcc_nodes", "scc_nodes", "triangles", "avg_clustering")
    assert [found[key] for key in keys] == pytest.approx(SNAP[name], abs=5e-5)


@all_engines
@pytest.mark.parametrize("name", SNAP)
def test_snap_components_and_triangles(tweetgraph, data, engine, name):
    nodes, _, weak, _, triangles, clustering = SNAP[name]
    assert len(tweetgraph.rows(f"components {data}/snap/{name} {engine}")) == nodes
    assert tweetgraph.totals["largest"] == weak
    tweetgraph.rows(f"triangles {data}/snap/{name} {engine}")
    assert tweetgraph.totals["triangles"] == triangles
    assert tweetgraph.totals["avg_clustering"] == pytest.approx(clustering, abs=5e-5)


def test_bitcoin_has_negative_weights_that_only_weighted_jobs_mind(tweetgraph, data):
    path = data / "snap/soc-sign-bitcoinotc.csv.gz"
    found = tweetgraph.values(f"stats {path}")
    assert (found["nodes"], found["edges"], found["strong_components"]) == (5_881, 35_592, 1_144)
    assert "negative" in tweetgraph.refusal(f"dijkstra {path} --from 6")


LDBC = [
    ("separation", "bfs/dir-input", "bfs/dir-output"),
    ("separation", "bfs/undir-input", "bfs/undir-output"),
    ("components", "wcc/dir-input", "wcc/dir-output"),
    ("components", "wcc/undir-input", "wcc/undir-output"),
    ("triangles", "lcc/undir-input", "lcc/undir-output"),
    ("pagerank --iterations 14", "pr/dir-input", "pr/dir-output"),
    ("pagerank --iterations 26", "pr/undir-input", "pr/undir-output"),
    ("dijkstra", "sssp/dir-input.e", "sssp/dir-output"),
    ("dijkstra", "sssp/undir-input.e", "sssp/undir-output"),
    ("triangles", "example/example-undirected.e", "example/example-undirected-LCC"),
    *(
        (job, f"example/example-{kind}.e", f"example/example-{kind}-{answer}")
        for kind in ("directed", "undirected")
        for job, answer in [
            ("separation", "BFS"),
            ("dijkstra", "SSSP"),
            ("components", "WCC"),
            ("pagerank --iterations 2", "PR"),
        ]
    ),
]


@all_engines
@pytest.mark.parametrize(("job", "graph", "answer"), LDBC)
def test_ldbc(tweetgraph, data, engine, job, graph, answer):
    path = data / "ldbc" / graph
    words = f"{job} {path} {engine}" + " --undirected" * ("undir" in graph)
    words += f" --names {path.with_suffix('.v')}" if path.suffix else " --format adjacency"
    if job in ("separation", "dijkstra"):
        words += f" --from {2 if 'example-undirected' in graph else 1}"
    lines = map(str.split, (data / "ldbc" / answer).read_text().splitlines())
    expected = {user: -1 if float(value) > 9e18 else float(value) for user, value in lines}
    found = tweetgraph.values(words, column=2 if job == "triangles" else 1)
    assert {u: -1 if v is None else v for u, v in found.items()} == pytest.approx(
        expected, rel=1e-4
    )


def best(values):
    return max(values.items(), key=lambda item: item[1])


@all_engines
def test_twitter(tweetgraph, data, engine):
    path = data / "snap/twitter_combined.txt.gz"
    rows = tweetgraph.rows(f"degrees {path} {engine}")
    assert best({row[0]: int(row[1]) for row in rows}) == ("115485051", 3_383)
    assert best({row[0]: int(row[3]) for row in rows}) == ("813286", 3_758)
    assert best(tweetgraph.values(f"triangles {path} {engine}")) == ("40981798", 96_815)

    ranks = tweetgraph.values(f"pagerank {path} {engine} --only 115485051 --only 116485573")
    assert ranks == pytest.approx({"115485051": 0.008954674, "116485573": 0.007614449}, rel=1e-3)
    ranks = tweetgraph.values(f"pagerank {path} {engine} --personalize 12831")
    assert [ranks["12831"], ranks["14749606"]] == pytest.approx(
        [0.188880133, 0.014674419], rel=1e-3
    )

    hops = Counter(tweetgraph.values(f"separation {path} {engine} --from 12831").values())
    expected = [1, 244, 1_264, 10_613, 29_345, 27_079, 11_127, 1_527, 104]
    assert hops == {**dict(enumerate(expected)), None: 2}

    pairs = map(bytes.split, gzip.decompress(path.read_bytes()).splitlines())
    write("w.txt", b"".join(b"%b %b %d\n" % (a, b, (int(a) + int(b)) % 255 + 1) for a, b in pairs))
    found = tweetgraph.values(f"dijkstra w.txt {engine} --from 12831").values()
    reached = [distance for distance in found if distance is not None]
    assert (len(reached), max(reached), math.fsum(reached)) == (81_304, 788, 12_378_673)


def test_twitter_analyses(tweetgraph, data):
    path = data / "snap/twitter_combined.txt.gz"
    assert max(tweetgraph.values(f"cores {path}").values()) == 96
    found = tweetgraph.values(f"stats {path}")
    assert found["reciprocity"] == pytest.approx(0.48168, abs=1e-5)
    assert found["effective_diameter"] == pytest.approx(4.5, abs=0.15)  # SNAP's, also sampled
    tweetgraph.rows(f"communities {path}")
    assert tweetgraph.totals["modularity"] >= 0.810 - 0.002


@engines()
def test_social(tweetgraph, data, engine):
    names = f"--names {data}/social/UserNames.tsv"
    graph = f"{data}/social/UserGraph.tsv --format adjacency {names} {engine}"
    rows = tweetgraph.rows(f"degrees {graph}")
    assert (len(rows), tweetgraph.totals["follows"]) == (6_486, 336_534)
    assert best({(row[0], row[4]): int(row[3]) for row in rows}) == (("859", "Hallie"), 3_866)
    path = tweetgraph.rows(f"separation {graph} --from 5306 --to 14")
    assert (path[0], path[-1]) == (["5306", "0", "Arch"], ["14", "2", "Fred"])
    hops = Counter(tweetgraph.values(f"separation {graph} --from 5306").values())
    assert hops == {0: 1, 1: 1_741, 2: 4_656, 3: 51, None: 37}
    assert tweetgraph.values(f"pagerank {graph}")["5306"] == pytest.approx(0.005268119, rel=1e-3)
    tweetgraph.rows(f"components {graph}")
    assert (tweetgraph.totals["components"], tweetgraph.totals["largest"]) == (23, 6_449)
    assert sum(tweetgraph.values(f"triangles {graph}").values()) == 3 * 3_256_269


def test_rome(tweetgraph, data):
    found = tweetgraph.values(f"dijkstra {data}/shapes/rome99.gr --from 1")
    assert (found["3353"], max(found.values()), sum(found.values())) == (
        30_305,
        69_102,
        116_006_476,
    )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("shapes/soc-dolphins.mtx", {"nodes": 62, "edges": 159, "reciprocity": 1}),
        ("shapes/out.moreno_highschool_highschool", {"nodes": 70, "edges": 366, "triangles": 307}),
        ("shapes/marvel-unimodal-edges.csv", {"nodes": 327, "edges": 9_891}),
        (
            "damaged/soc-sign-bitcoinalpha.STRAY-LINE.csv --skip-bad-lines",
            {"nodes": 3_783, "edges": 24_186},
        ),
    ],
)
def test_shapes(tweetgraph, data, words, expected):
    assert expected.items() <= tweetgraph.values(f"stats {data}/{words}").items()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("soc-Epinions1.TRUNCATED.txt.gz", "cut short"),
        ("soc-Epinions1.TRUNCATED.txt.gz --skip-bad-lines", "cut short"),
        ("soc-Epinions1.LFS-POINTER.txt.gz", "not gzip"),
        ("soc-sign-bitcoinalpha.STRAY-LINE.csv", "line 1:"),
    ],
)
def test_damaged(tweetgraph, data, words, cause):
    assert cause in tweetgraph.refusal(f"degrees {data}/damaged/{words}", status=1)


def test_insight(tweetgraph, data):
    folder = data / "tweets/insight"
    counts = [line.split() for line in (folder / "ft1.txt").read_text().splitlines()]
    assert tweetgraph.rows(f"wordcount {folder}/tweets.txt") == counts
    medians = tweetgraph.values(f"median {folder}/tweets.txt", column=2)
    assert list(medians.values()) == list(map(float, (folder / "ft2.txt").read_text().split()))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("emoji-val", (5_000, 56_159, 17_372, 11)), ("emotion-test", (1_421, 22_568, 7_569, 15))],
)
def test_tweeteval(tweetgraph, data, name, expected):
    path = data / f"tweets/tweeteval-{name}_text.txt"
    counts, medians = tweetgraph.values(f"wordcount {path}"), tweetgraph.rows(f"median {path}")
    assert (len(medians), sum(counts.values()), len(counts), float(medians[-1][2])) == expected
