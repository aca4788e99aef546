"""Brokers, closeness, hubs, similarity, subgraphs and scores, against NetworkX and arithmetic."""

import random
import re
import sys
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tweetgraph as tg
from tests.support import EXAMPLES, write, write_edges
from tests.test_graph_properties import on_blocks, samples  # noqa: F401
from tweetgraph.graph import many_sources
from tweetgraph.graph.algorithms import betweenness
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.engine import choose_engine, one_block_size
from tweetgraph.graph.leiden import search
from tweetgraph.graph.options import LoadOptions
from tweetgraph.settings import Settings

# ruff: noqa: F811
FOLLOWS = EXAMPLES / "follows.txt"


@pytest.mark.parametrize(
    "engine", ["--blocks 1", pytest.param("--blocks 3", marks=pytest.mark.slow)], indirect=True
)
def test_betweenness_and_closeness(tweetgraph, engine, samples):
    for sample in samples:
        graph = nx.Graph(sample.graph()) if sample.undirected else sample.graph()
        rows = tweetgraph.rows(f"scores {sample.words} {engine} --measures betweenness,closeness")
        near = {user: n / (len(graph) - 1) for user, n in nx.harmonic_centrality(graph).items()}
        assert {row[0]: float(row[2]) for row in rows} == sample.expect(near)
        between = nx.betweenness_centrality(graph, normalized=False)
        assert {row[0]: float(row[1]) for row in rows} == sample.expect(between)
        assert tweetgraph.totals["estimate"] is False


@pytest.mark.parametrize("blocks", [1, pytest.param(3, marks=pytest.mark.exhaustive)])
def test_sources_in_many_tasks_and_waves(tweetgraph, monkeypatch, blocks):
    monkeypatch.setattr(many_sources, "_STEPS_PER_TASK", {True: 1e5, False: 1e5})
    graph = nx.gnm_random_graph(600, 1500, seed=1, directed=True)
    found = tg.betweenness(graph, blocks=blocks).betweenness
    expected = nx.betweenness_centrality(graph, normalized=False)
    assert found.tolist() == pytest.approx([expected[user] for user in sorted(graph)])
    pairs = pd.DataFrame({"src": range(600), "dst": 7})
    hops = nx.shortest_path_length(graph, target=7)
    found = tg.separation(graph, pairs=pairs, blocks=blocks).hops.fillna(-1)
    assert found.tolist() == [hops.get(user, -1) for user in range(600)]


def test_path_counts_do_not_overflow(tweetgraph):
    """1,100 diamonds in a row have 2 ** 1100 paths, and beside them lies a chain with one."""
    count, edges = 1100, []
    for n in range(0, 3 * count, 3):
        edges += [(n, n + 1), (n, n + 2), (n + 1, n + 3), (n + 2, n + 3)]
    write_edges([*edges, *((-n, -n - 1) for n in range(2 * count))])
    found = tweetgraph.values("betweenness e.txt")
    for n in (3, 1500, 3 * count - 3):
        assert found[str(n)] == pytest.approx(n * (3 * count - n))
        assert found[str(n + 1)] == pytest.approx((n + 1) * (3 * count - n - 2) / 2)
    assert found["-7"] == pytest.approx(7 * (2 * count - 7))


@pytest.mark.parametrize("job", ["betweenness", "closeness"])
def test_an_estimate_says_so_and_is_near(tweetgraph, job):
    exact = tweetgraph.values(f"{job} {FOLLOWS}")
    assert tweetgraph.totals["estimate"] is False
    words = f"{job} {FOLLOWS} --samples 150"
    found = tweetgraph.values(words)
    assert (tweetgraph.totals["estimate"], tweetgraph.totals["sources"]) == (True, 150)
    assert sum(found.values()) == pytest.approx(sum(exact.values()), rel=0.1)
    assert found == tweetgraph.values(words) != tweetgraph.values(f"{words} --seed 1")
    assert "is an estimate from 150 sources" in tweetgraph.ok(words).out


def test_a_large_graph_is_sampled_unless_told_not_to_be(monkeypatch):
    monkeypatch.setattr(betweenness, "_STEPS", 1)
    assert tg.totals(tg.betweenness(FOLLOWS))["sources"] == 256
    assert tg.totals(tg.betweenness(FOLLOWS, samples="all"))["estimate"] is False


def test_a_graph_too_large_for_a_task_is_refused_before_reading():
    settings = Settings({"spark.master": "yarn", "spark.executor.cores": "4"})
    settings.values["spark.tweetgraph.memory"] = "8g"
    size, jobs = one_block_size(2e7, LoadOptions()), [("closeness", many_sources.NEEDS)]
    with pytest.raises(tg.TooLarge, match=r"in every task.*memoryOverhead"):
        choose_engine(settings, LoadOptions(), size, jobs)


@on_blocks
def test_hits(tweetgraph, engine, samples):
    for sample in samples:
        users, is_quick = sorted(sample.users), engine == "--blocks 1"
        follows = nx.to_numpy_array(sample.graph(), users, weight=None)
        rows = tweetgraph.rows(
            f"hits {sample.words} {engine}" + " --tolerance .02" * (not is_quick)
        )
        found = np.array([row[1:3] for row in rows], float).T
        first, second = np.linalg.svd(follows, compute_uv=False)[:2]
        if second < 0.99 * first:  # else NetworkX's answer is one of many
            expected = nx.hits(nx.from_numpy_array(follows, create_using=nx.DiGraph), method="svd")
            for own, theirs in zip(found, expected, strict=True):
                assert own == pytest.approx(list(theirs.values()), abs=1e-6 if is_quick else 0.03)
        assert found.sum(axis=1) == pytest.approx(1)


def test_hits_between_close_or_equal_rivals():
    """Plain rounds would need 18,000 to tell a star of 1,001 from one of 1,000."""
    stars = [(hub, -1) for hub in range(1001)] + [(hub, -2) for hub in range(2000, 3000)]
    found = tg.hits(nx.DiGraph(stars)).set_index("id").authority
    assert (found[-1], found[-2]) == pytest.approx((1, 0), abs=1e-6)
    found = tg.hits(nx.DiGraph([*stars[1:], (5000, 5001)])).set_index("id").authority
    assert (found[-1], found[-2]) == pytest.approx((0.5, 0.5))


def test_progress_leaves_a_measure_behind_when_it_ends(monkeypatch):
    said, tables = [], BlockGraph.tables

    def noted(graph, **columns):
        said.append(graph.session.progress.activity)
        return tables(graph, **columns)

    monkeypatch.setattr(BlockGraph, "tables", noted)
    tg.scores(FOLLOWS, measures="pagerank")
    assert said[0].startswith("PageRank, round")
    assert said[-1] == "Running scores"


def test_a_long_run_says_how_much_is_left(monkeypatch):
    said, task = [], many_sources.Searches._waves
    monkeypatch.setattr(many_sources, "_STEPS_PER_TASK", {True: 1})
    monkeypatch.setattr(many_sources, "_TASKS_PER_WORKER", 1)
    monkeypatch.setattr(Settings, "cores", 1)

    def waves(searches, *arguments):
        for wave in task(searches, *arguments):
            said.append(searches._graph.session.progress.activity)
            yield wave

    monkeypatch.setattr(many_sources.Searches, "_waves", waves)
    tg.closeness(FOLLOWS)
    assert re.fullmatch(r"Closeness, 64 of 299 sources, about \d+ s left", said[1])


@on_blocks
def test_similar_and_weighted_degrees(tweetgraph, engine, samples):
    for sample in samples:
        graph, user = sample.graph(sum), sample.rows[0][1]
        own = set(graph.pred[user])
        expected = [
            (other, len(own & set(theirs)) / len(own | set(theirs)), len(own & set(theirs)))
            for other, theirs in graph.pred.items()
            if other != user and own & set(theirs)
        ]
        expected.sort(key=lambda row: (-row[1], row[0]))
        rows = tweetgraph.rows(f"similar {sample.words} {engine} --for={user}")
        assert [(r[0], float(r[1]), int(r[2])) for r in rows] == [
            (str(u), *r) for u, *r in expected
        ]
        rows = tweetgraph.rows(f"degrees {sample.words} {engine} --weighted")
        for column, degree in [(1, graph.in_degree), (2, graph.out_degree)]:
            found = {row[0]: float(row[column]) for row in rows}
            assert found == sample.expect(dict(degree(weight="weight")))


@on_blocks
def test_pairs(tweetgraph, engine, samples):
    for sample in samples:
        pairs = random.Random(0).choices(list(product(sample.users, repeat=2)), k=60)
        write_edges(pairs, "p.txt")
        hops = dict(nx.shortest_path_length(sample.graph()))
        rows = tweetgraph.rows(f"separation {sample.words} {engine} --pairs p.txt")
        assert rows == [[str(a), str(b), str(hops[a].get(b, ""))] for a, b in pairs]


def filtered(graph, name, sample):
    simple = nx.Graph(graph)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    if name == "mutual":
        return nx.DiGraph(e for e in graph.edges(data=True) if graph.has_edge(e[1], e[0]))
    if name == "users":
        return graph.subgraph(sample.users[2:])
    if name == "around":
        simple.add_node(sample.source)
        return graph.subgraph(nx.ego_graph(simple, sample.source, 2))
    if name == "core":
        return graph.subgraph(nx.k_core(simple, 2))
    groups = [c for c in nx.connected_components(simple) if graph.subgraph(c).size()]
    return graph.subgraph(min(groups, key=lambda c: (-len(c), min(c)), default=[]))


@on_blocks
def test_subgraph(tweetgraph, engine, samples):
    for sample in samples:
        write("u.txt", "".join(f"{user}\n" for user in [*sample.users[2:], 12345]))
        options = {
            "users": "--users u.txt",
            "mutual": "--mutual",
            "around": f"--around={sample.source} --hops 2",
            "core": "--min-core 2",
            "largest": "--largest",
        }
        alone = [[name] for name in options] if engine == "--blocks 1" else []
        together = [name for name in options if name != "mutual" or sample.undirected]
        for chosen in [*alone, together, ["mutual", "largest"]]:
            graph = sample.graph(sum)
            for name in chosen:
                graph = filtered(graph, name, sample)
            edges = [e for e in graph.edges(data="weight") if e[0] <= e[1] or not sample.undirected]
            words = (
                f"subgraph {sample.words} {engine} --weighted {' '.join(map(options.get, chosen))}"
            )
            found = [(src, dst, float(weight)) for src, dst, weight in tweetgraph.rows(words)]
            assert found == [(str(a), str(b), weight) for a, b, weight in sorted(edges)], words


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("separation e.txt", "--from is needed"),
        ("separation e.txt --pairs e.txt --from 1", "does not go with --pairs"),
        ("separation e.txt --pairs other.txt", "no user 7"),
        ("separation e.txt --pairs e.txt -o e.txt --overwrite", "is or holds an input"),
        ("subgraph e.txt --users other.txt", "None of the ids"),
        ("subgraph e.txt --users rounded.txt", "decimal number"),
        ("subgraph e.txt --hops 2", "for --around"),
        ("scores e.txt --measures core,fame", "not 'fame'"),
        ("betweenness e.txt --samples 0", "from 1, or all"),
        ("closeness e.txt --engine graphframes", "does not run on GraphFrames"),
        ("degrees e.txt -o x.gexf", "must end in"),
        ("degrees heavy.txt --weighted", "Scale them down"),
        ("communities heavy.txt --weighted", "Scale them down"),
        ("subgraph heavy.txt --weighted", "Scale them down"),
    ],
)
def test_refusals(tweetgraph, words, cause):
    write("e.txt", "1 2\n")
    write("other.txt", "7\t8\n")
    write("rounded.txt", "1\n2\n1.23457E+18\n")
    write("heavy.txt", f"1 2 {sys.float_info.max}\n" * 2)
    assert cause in tweetgraph.refusal(words)


def test_scores_are_each_jobs_own():
    table = tg.scores(FOLLOWS, seed=3).rename(columns={"pagerank": "rank"})
    jobs = [tg.degrees, tg.pagerank, tg.components, tg.cores, tg.triangles, tg.hits]
    results = [job(FOLLOWS) for job in (*jobs, tg.betweenness, tg.closeness)]
    expected = pd.concat([*results, tg.communities(FOLLOWS, seed=3)], axis=1)
    expected = expected.loc[:, ~expected.columns.duplicated()]
    assert len(table.columns) == 13
    assert table.equals(expected[table.columns])


@pytest.mark.parametrize("suffix", ["gexf", "graphml"])
@pytest.mark.parametrize("undirected", [False, True])
def test_a_graph_file_reads_back_whole(tweetgraph, suffix, undirected):
    names = ['<b>&amp;"]]>', "two\r\nlines\t", "bell\a", "\uffff", None]
    ids = ["a<", "b\x01", "b\u2401", "d", "é"]
    pd.DataFrame({"id": ids, "name": names}).to_parquet("n.parquet")
    edges = [("a<", "b\x01", 2.5), ("b\x01", "b\u2401", 1.0), ("d", "a<", 1e-9), ("d", "d", 3.0)]
    pd.DataFrame(edges, columns=["src", "dst", "weight"]).to_parquet("e.parquet")
    words = "scores e.parquet --names n.parquet --weighted" + " --undirected" * undirected
    tweetgraph.ok(f"{words} -o g.{suffix}")
    graph = getattr(nx, f"read_{suffix}")(f"g.{suffix}")
    shown = dict(zip(ids, ["a<", "b\u2401 (2)", *ids[2:]], strict=True))
    assert (list(graph), graph.is_directed()) == (list(shown.values()), not undirected)
    assert graph.size() == len(edges)
    assert all(graph[shown[a]][shown[b]]["weight"] == weight for a, b, weight in edges)
    read = [data.get("name") for data in graph.nodes.values()]
    assert read == [*names[:2], "bell\u2407", "\ufffd", None]
    for row, data in zip(tweetgraph.rows(words), graph.nodes.values(), strict=True):
        for measure, cell in list(zip(tweetgraph.header, row, strict=True))[1:-1]:
            is_label = measure in ("component", "community")
            assert data[measure] == (cell.replace("\x01", "\u2401") if is_label else float(cell))


@pytest.mark.parametrize("weighted", [False, True])
def test_communities_are_connected_and_the_same_on_any_cores(tweetgraph, monkeypatch, weighted):
    monkeypatch.setattr(search, "_EDGES_WORTH_THREADS", 100)
    monkeypatch.setattr(search, "_NODES_WORTH_A_THREAD", 5)
    graph, rng = nx.powerlaw_cluster_graph(1500, 3, 0.5, seed=1), random.Random(1)
    nx.set_edge_attributes(graph, {e: rng.choice([0, 1, 1, 9]) for e in graph.edges}, "w")
    write_edges(graph.edges(data="w"))
    words, weight = "communities e.txt" + " --weighted" * weighted, "w" if weighted else None
    rows = tweetgraph.rows(f"{words} --master local[1]")
    assert rows == tweetgraph.rows(f"{words} --master local[2]")
    assert rows == tweetgraph.rows(f"{words} --master local[5]")
    groups = nx.utils.groups({int(user): label for user, label in rows}).values()
    assert all(nx.is_connected(graph.subgraph(group)) for group in groups)
    claimed = tweetgraph.totals["modularity"]
    assert claimed == pytest.approx(nx.community.modularity(graph, groups, weight))
    theirs = nx.community.louvain_communities(graph, weight, seed=1)
    assert claimed > nx.community.modularity(graph, theirs, weight)
