"""Seeded random graphs, with repeats, self-follows, zero weights and sinks, against NetworkX."""

import random
from collections import Counter
from contextlib import closing

import networkx as nx
import numpy as np
import pytest

from tests.support import engines, split_every, write, write_edges
from tweetgraph.graph.blocks.blocks import Blocks
from tweetgraph.graph.blocks.packing import Edges, Repeats, pack
from tweetgraph.graph.shortest_paths import distances_from
from tweetgraph.workers.threads import Threads


class Sample:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.undirected = seed % 3 == 2
        self.id = (lambda n: f"ü{n}") if seed % 2 else (lambda n: n * 7 - 40)
        users = [self.id(n) for n in range(rng.randint(12, 30))]
        self.rows = [
            (rng.choice(users), rng.choice(users), rng.choice([0, 0.5, 1, 2, 7]))
            for _ in range(rng.randint(len(users), 3 * len(users)))
        ]
        self.rows += rng.choices(self.rows, k=5)
        self.users = [*users, self.id(99)]
        self.source = Counter(row[0] for row in self.rows).most_common(1)[0][0]
        write_edges(self.rows)
        write("n.txt", "".join(f"{user}\n" for user in self.users))
        self.words = f"e.txt --names n.txt {split_every(200)}" + " --undirected" * self.undirected

    def graph(self, merge=len):
        """Directed, with each pair's weights merged."""
        weights = {}
        for a, b, weight in self.rows:
            for pair in {(a, b), (b, a)} if self.undirected else {(a, b)}:
                weights.setdefault(pair, []).append(weight)
        graph = nx.DiGraph()
        graph.add_nodes_from(self.users)
        graph.add_weighted_edges_from((a, b, merge(ws)) for (a, b), ws in weights.items())
        return graph

    def simple(self):
        graph = nx.Graph(self.graph())
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        return graph

    def expect(self, values):
        return pytest.approx({str(user): values.get(user) for user in self.users}, abs=1e-7)


@pytest.fixture
def samples(engine, tweetgraph):
    """Many graphs where that is quick. On Spark: text ids, and undirected integer ids."""
    return (Sample(seed) for seed in (range(25) if engine == "--blocks 1" else (1, 2)))


def lowest(groups):
    return {str(user): str(min(group)) for group in groups for user in group}


@engines(graphframes=None)
@pytest.mark.parametrize("keep", [False, True])
def test_degrees(tweetgraph, engine, samples, keep):
    for sample in samples:
        graph, weight = sample.graph(), "weight" if keep else None
        rows = tweetgraph.rows(f"degrees {sample.words} {engine}" + " --keep-duplicates" * keep)
        expected = []
        for user in sorted(sample.users):
            into, out = graph.in_degree(user, weight), graph.out_degree(user, weight)
            expected.append(
                [*map(str, (user, into, out, out if sample.undirected else into + out)), ""]
            )
        assert rows == expected


@engines()
@pytest.mark.parametrize("job", ["separation", "dijkstra"])
def test_distances(tweetgraph, engine, samples, job):
    for sample in samples:
        graph = sample.graph(min if job == "dijkstra" else lambda _: 1)
        found = tweetgraph.values(f"{job} {sample.words} {engine} --from={sample.source}")
        assert found == sample.expect(nx.single_source_dijkstra_path_length(graph, sample.source))


@pytest.mark.parametrize("count", [1, 2, 7], ids=str)
def test_hops_are_right_wherever_a_wide_search_enters_a_range_of_users(count):
    """A block is entered at many distances at once, and some of those are bettered inside it."""
    graph = nx.watts_strogatz_graph(4000, 4, 0.1, seed=count).to_directed()
    src, dst = np.array(graph.edges, np.int32).T.copy()
    block = pack(Edges((0, 0, 0), src, dst), 0, len(graph), len(graph), Repeats.DROP)
    slices, lengths = block.slices(count), np.diff(block.starts)
    bounds = np.array([0, *(some.end for some in slices)])
    with closing(Threads(2)) as threads:
        hops = distances_from(Blocks(threads, threads.spread(slices), bounds, lengths), 0)
    assert dict(enumerate(hops)) == nx.single_source_shortest_path_length(graph, 0)


@engines()
@pytest.mark.parametrize("job", ["separation", "dijkstra"])
def test_the_path_is_the_shortest_with_fewest_hops_and_lowest_ids(tweetgraph, engine, samples, job):
    for sample in samples:
        graph = sample.graph(min if job == "dijkstra" else lambda _: 1)
        lengths = nx.single_source_dijkstra_path_length(graph, sample.source)
        target = max(lengths, key=lengths.get)
        paths = nx.all_shortest_paths(graph, sample.source, target, "weight")
        best = min(paths, key=lambda path: (len(path), path[::-1]))
        rows = tweetgraph.rows(
            f"{job} {sample.words} {engine} --from={sample.source} --to={target}"
        )
        assert [(row[0], float(row[1])) for row in rows] == [(str(u), lengths[u]) for u in best]


@engines()
@pytest.mark.parametrize(
    "option", ["", "--keep-duplicates", "--weighted", "--personalize", "--scale n"]
)
def test_pagerank(tweetgraph, engine, samples, option):
    # Rounds on Spark take time, and a low damping converges in few.
    damping = 0.85 if engine == "--blocks 1" else 0.2
    for sample in samples:
        merge = {"--keep-duplicates": len, "--weighted": sum}.get(option, lambda _: 1)
        restarts = {sample.source: 1, sample.users[3]: 1} if option == "--personalize" else None
        extra = " ".join(f"--personalize={user}" for user in restarts) if restarts else option
        expected = nx.pagerank(sample.graph(merge), damping, restarts, max_iter=1000, tol=1e-13)
        scale = len(sample.users) if option == "--scale n" else 1
        words = f"pagerank {sample.words} {engine} {extra} --damping {damping} --tolerance 1e-8"
        found = {user: rank / scale for user, rank in tweetgraph.values(words).items()}
        assert found == sample.expect(expected)


@engines()
@pytest.mark.parametrize("strong", [False, True])
def test_components(tweetgraph, engine, samples, strong):
    for sample in samples:
        find = nx.strongly_connected_components if strong else nx.weakly_connected_components
        groups = list(find(sample.graph()))
        rows = tweetgraph.rows(f"components {sample.words} {engine}" + " --strong" * strong)
        assert {row[0]: row[1] for row in rows} == lowest(groups)
        assert tweetgraph.totals["components"] == len(groups)
        assert tweetgraph.totals["largest"] == max(map(len, groups))


@engines(graphframes=None)
def test_triangles(tweetgraph, engine, samples):
    for sample in samples:
        rows = tweetgraph.rows(f"triangles {sample.words} {engine}")
        assert {r[0]: int(r[1]) for r in rows} == sample.expect(nx.triangles(sample.simple()))
        assert {r[0]: float(r[2]) for r in rows} == sample.expect(nx.clustering(sample.simple()))


@engines(graphframes=None)
def test_cores(tweetgraph, engine, samples):
    for sample in samples:
        found = tweetgraph.values(f"cores {sample.words} {engine}")
        assert found == sample.expect(nx.core_number(sample.simple()))


on_blocks = pytest.mark.parametrize("engine", ["--blocks 1", "--blocks 3"], indirect=True)


@on_blocks
def test_communities_have_the_modularity_that_they_claim(tweetgraph, engine, samples):
    for sample in samples:
        rows = tweetgraph.rows(f"communities {sample.words} {engine} --seed 5 --resolution 1.5")
        label = {row[0]: row[1] for row in rows}
        groups = nx.utils.groups({user: label[str(user)] for user in sample.users}).values()
        assert label == lowest(groups)
        claimed = tweetgraph.totals["modularity"]
        assert claimed == pytest.approx(nx.community.modularity(sample.simple(), groups, None, 1.5))
        theirs = nx.community.greedy_modularity_communities(sample.simple(), resolution=1.5)
        assert claimed > 0.7 * nx.community.modularity(sample.simple(), theirs, None, 1.5) > 0

        write_edges(reversed(sample.rows))
        assert tweetgraph.rows(f"communities {sample.words} --seed 5 --resolution 1.5") == rows


def test_planted_communities_are_found(tweetgraph):
    graph = nx.planted_partition_graph(5, 20, 0.6, 0.01, seed=1)
    write_edges(graph.edges)
    assert dict(tweetgraph.rows("communities e.txt")) == lowest(graph.graph["partition"])


@on_blocks
def test_recommend(tweetgraph, engine, samples):
    for sample in samples:
        graph, user = sample.graph(lambda _: 1), sample.source
        ranks = nx.pagerank(graph, personalization={user: 1}, max_iter=1000, tol=1e-13)
        new = nx.descendants(graph, user) - set(graph[user])
        rows = tweetgraph.rows(f"recommend {sample.words} {engine} --for={user}")
        scores = [float(row[1]) for row in rows]
        assert scores == sorted(scores, reverse=True)
        expected = {str(other): ranks[other] for other in new}
        assert {row[0]: float(row[1]) for row in rows} == pytest.approx(expected, abs=1e-5)
        mutuals = {str(o): len(set(graph[user]) & set(graph.pred[o])) for o in new}
        assert {row[0]: int(row[2]) for row in rows} == mutuals
        if engine != "--blocks 1":
            break  # many rounds


@on_blocks
def test_stats(tweetgraph, engine, samples):
    for sample in samples:
        graph, simple = sample.graph(), sample.simple()
        edges = len(nx.Graph(graph).edges if sample.undirected else graph.edges)
        links = nx.DiGraph([edge for edge in graph.edges if edge[0] != edge[1]])
        hops = sorted(h for _, to in nx.shortest_path_length(simple) for h in to.values() if h)
        found = tweetgraph.values(f"stats {sample.words} {engine}")
        expected = {
            "nodes": len(graph),
            "edges": edges,
            "self_loops": nx.number_of_selfloops(graph),
            "duplicate_rows": len(sample.rows) - edges,
            "reciprocity": nx.reciprocity(links),
            "components": nx.number_weakly_connected_components(graph),
            "wcc_nodes": max(map(len, nx.weakly_connected_components(graph))),
            "scc_nodes": max(map(len, nx.strongly_connected_components(graph))),
            "triangles": sum(nx.triangles(simple).values()) / 3,
            "avg_clustering": nx.average_clustering(simple),
            "transitivity": nx.transitivity(simple),
            "diameter": hops[-1],
        }
        assert {name: found[name] for name in expected} == pytest.approx(expected)
        assert abs(found["effective_diameter"] - hops[int(0.9 * len(hops))]) <= 1
