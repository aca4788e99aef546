"""Communities, betweenness, closeness and hubs beside NetworKit and igraph, computing alone.

    python -m benchmarks.analyses [centrality] [estimates]

It writes its tables into docs/performance.md. Run nothing else meanwhile.
"""

import sys
import time
from collections.abc import Callable
from statistics import median

import igraph as ig
import networkit as nk
import numpy as np

import tweetgraph as tg
from benchmarks.figures import Time, against, table, write_table
from benchmarks.inputs import graph_file
from benchmarks.peers.edges import Edges

SOURCES = {"twitter": 512, "circles": 64}
_PATIENCE = 5  # a longer run is timed only once


def timed(action: Callable[[], object]) -> tuple[Time, object]:
    times: list[float] = []
    while len(times) < 3 and sum(times[:1]) < _PATIENCE:
        began, result = time.perf_counter(), action()
        times.append(time.perf_counter() - began)
    return Time(median(times), len(times), False), result


def rows_for(name: str) -> list[list[object]]:
    edges = Edges(graph_file(f"{name}.txt"))
    size, count = len(edges.ids), SOURCES[name]
    follows, friends = (edges.distinct(undirected=each) for each in (False, True))
    directed = ig.Graph(size, np.column_stack(follows), directed=True)
    simple = ig.Graph(size, np.column_stack(friends))
    nk_directed, nk_simple = nk.Graph(size, directed=True), nk.Graph(size)
    nk_directed.addEdges(follows)
    nk_simple.addEdges(friends)
    order = edges.ids.arg_sort().to_numpy()  # tweetgraph's rows are in id order
    sources = order[np.random.default_rng(0).permutation(size)[:count]].tolist()

    def ours(job: str, **options: object) -> tuple[Time, object]:
        getattr(tg, job)(graph, **options)  # packs the edges, as the peers' graphs are
        return timed(lambda: getattr(tg, job)(graph, **options))

    def groups(kind: type) -> list[int]:
        return kind(nk_simple).run().getPartition().getVector()

    def scored(time: str, labels: object) -> str:
        return f"{time}, at {simple.modularity(np.unique(labels, return_inverse=True)[1]):.4f}"

    with tg.load_graph(graph_file(f"{name}.txt")) as graph:
        own, found = ours("communities")
        theirs, leiden = timed(lambda: simple.community_leiden("modularity").membership)
        rows = [["communities", f"{own}, at {tg.totals(found)['modularity']:.4f}"]]
        rows[0] += [scored(against(own, theirs), leiden)]
        for kind in (nk.community.ParallelLeiden, nk.community.PLM):
            theirs, labels = timed(lambda: groups(kind))  # noqa: B023
            rows[0].append(f"{kind.__name__} {scored(against(own, theirs), labels)}")
        rows[0][3:] = ["; ".join(rows[0][3:])]

        own, found = ours("betweenness", samples=count)
        theirs, expected = timed(lambda: directed.betweenness(sources=sources))
        assert np.allclose(found.betweenness * count / size, np.array(expected)[order])
        estimate = nk.centrality.EstimateBetweenness(nk_directed, count, False, True)
        peers = [against(own, each) for each in (theirs, timed(estimate.run)[0])]
        rows.append([f"betweenness, {count} sources", own, *peers])

        own, found = ours("closeness", samples=count)
        theirs, sums = timed(lambda: directed.harmonic_centrality(sources, "out", normalized=False))
        others = count - np.isin(order, sources)
        assert np.isclose((found.closeness * others).sum(), sum(sums))
        searches = timed(lambda: nk.distance.SPSP(nk_directed, sources).run())[0]
        rows.append(
            [f"closeness, {count} sources", own, *(against(own, t) for t in (theirs, searches))]
        )

        own, found = ours("hits")
        theirs, both = timed(lambda: (directed.hub_score(), directed.authority_score()))
        assert np.abs(found.hub - np.array(both[0])[order] / sum(both[0])).sum() < 1e-4
        rows.append(["hits", own, against(own, theirs), ""])
    print(*(" | ".join(map(str, row)) for row in rows), sep="\n", flush=True)
    return [[name, *row] for row in rows]


def errors() -> list[list[object]]:
    """Of the default estimates on the Twitter graph, over five seeds."""
    rows = []
    with tg.load_graph(graph_file("twitter.txt")) as graph:
        for job in ("betweenness", "closeness"):
            exact = getattr(tg, job)(graph, samples="all")[job]
            runs = [getattr(tg, job)(graph, seed=seed) for seed in range(5)]
            top = exact.nlargest(100).index
            found = [len(top.intersection(run[job].nlargest(100).index)) for run in runs]
            off = [(run[job] / exact - 1).abs() for run in runs]
            medians = (median(each[top].median() for each in off), median(e.median() for e in off))
            sources = f"{tg.totals(runs[0])['sources']:,}"
            rows.append([job, sources, ", ".join(map(str, found)), *(f"{m:.1%}" for m in medians)])
    return rows


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["centrality", "estimates"]
    if "centrality" in wanted:
        every = [row for name in SOURCES for row in rows_for(name)]
        write_table("centrality", table("Graph|Job|tweetgraph|igraph|NetworKit", every))
    if "estimates" in wanted:
        header = "On Twitter|Sources|Of the exact top 100, by seed|Their median error|Everyone's"
        write_table("estimates", table(header, errors()))
