"""SciPy, NetworKit and igraph. Arguments: TOOL INPUT OUTPUT_FOLDER SOURCE JOB."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.peers.edges import Edges
from benchmarks.peers.phases import report_start

_UNDIRECTED = {"components", "triangles", "cores", "communities"}


def scipy(edges: Edges, job: str) -> object:
    from scipy.sparse import csgraph, csr_array

    size = len(edges.ids)
    if job == "dijkstra":  # a matrix would add up a pair's weights, so these stay apart
        order = pl.Series(edges.src).arg_sort().to_numpy()
        starts = np.r_[0, np.cumsum(np.bincount(edges.src, minlength=size))].astype(np.int32)
        matrix = csr_array((edges.weights[order], edges.dst[order], starts), (size, size))
        return _finite(csgraph.dijkstra(matrix, indices=edges.source))
    src, dst = edges.distinct(undirected=False)  # sooner than the matrix would sort its rows
    following = np.bincount(src, minlength=size)
    if job == "degrees":
        return following + np.bincount(dst, minlength=size)
    starts = np.r_[0, np.cumsum(following)].astype(np.int32)
    matrix = csr_array((np.ones(len(dst)), dst.astype(np.int32), starts), (size, size))
    if job == "separation":
        order, parents = csgraph.breadth_first_order(matrix, edges.source)
        hops = np.full(size, np.inf)
        hops[edges.source], waiting = 0, order[1:]
        while len(waiting):
            hops[waiting] = hops[parents[waiting]] + 1
            waiting = waiting[np.isinf(hops[waiting])]
        return _finite(hops)
    if job == "pagerank":
        rank, shares = np.full(size, 1 / size), 1 / np.maximum(following, 1)
        for _ in range(20):
            rank = 0.85 * (matrix.T @ (rank * shares))
            rank += (1 - rank.sum()) / size
        return rank
    kind = "strong" if job == "strong" else "weak"
    return edges.lowest_ids(csgraph.connected_components(matrix, connection=kind)[1])


def _finite(distances: object) -> pl.Series:
    return pl.Series(np.where(np.asarray(distances) < 1e300, distances, np.nan), nan_to_null=True)


def networkit(edges: Edges, job: str) -> object:
    import networkit as nk

    is_search, is_directed = job in ("separation", "dijkstra"), job not in _UNDIRECTED
    keeps_repeats = is_search or job in ("components", "strong")
    as_read = edges.src.astype(np.int64), edges.dst.astype(np.int64)
    pairs = as_read if keeps_repeats else edges.distinct(undirected=not is_directed)
    graph = nk.Graph(len(edges.ids), weighted=job == "dijkstra", directed=is_directed)
    graph.addEdges((edges.weights, pairs) if job == "dijkstra" else pairs)
    if is_search:
        search = nk.distance.Dijkstra if job == "dijkstra" else nk.distance.BFS
        found = search(graph, edges.source, storePaths=False).run().getDistances(asarray=True)
        return _finite(found)
    if job == "degrees":
        sides = (
            nk.centrality.DegreeCentrality(graph, outDeg=out, ignoreSelfLoops=False)
            for out in (True, False)
        )
        return sum(np.array(side.run().scores()) for side in sides)
    if job == "pagerank":
        sinks = nk.centrality.SinkHandling.DistributeSinks
        ranks = nk.centrality.PageRank(graph, tol=0, distributeSinks=sinks)
        ranks.maxIterations = 20
        return ranks.run().scores()
    if job == "triangles":
        clustering = nk.centrality.LocalClusteringCoefficient(graph, turbo=True).run().scores()
        degree = np.bincount(np.r_[pairs], minlength=len(edges.ids))
        return np.round(np.array(clustering) * degree * (degree - 1) / 2)
    if job == "cores":
        return nk.centrality.CoreDecomposition(graph).run().scores()
    kind = {
        "components": nk.components.ConnectedComponents,
        "strong": nk.components.StronglyConnectedComponents,
        "communities": nk.community.PLM,
    }[job]
    return edges.lowest_ids(kind(graph).run().getPartition().getVector())


def igraph(edges: Edges, job: str) -> object:
    import igraph as ig

    is_directed = job not in _UNDIRECTED
    pairs = (
        (edges.src, edges.dst) if job == "dijkstra" else edges.distinct(undirected=not is_directed)
    )
    graph = ig.Graph(len(edges.ids), np.column_stack(pairs), directed=is_directed)
    if job in ("separation", "dijkstra"):
        return _finite(graph.distances(edges.source, weights=edges.weights)[0])
    if job == "pagerank":
        return graph.pagerank()
    if job == "components":
        return edges.lowest_ids(graph.connected_components().membership)
    if job == "triangles":
        degree = np.array(graph.degree())
        clustering = np.array(graph.transitivity_local_undirected(mode="zero"))
        return np.round(clustering * degree * (degree - 1) / 2)
    if job == "scores":
        return _scores(edges, graph)
    if job == "recommend":
        scores = np.array(graph.personalized_pagerank(reset_vertices=[edges.source]))
        hops = np.array(graph.distances(edges.source)[0])
        return pl.DataFrame({"id": edges.ids, "score": scores}).filter(
            (hops > 1) & np.isfinite(hops)
        )
    figures = {
        "edges": graph.ecount(),
        "reciprocity": graph.reciprocity(),
        "wcc_nodes": max(graph.connected_components("weak").sizes()),
        "scc_nodes": max(graph.connected_components("strong").sizes()),
    }
    graph.to_undirected()
    graph.simplify()
    # Sixteen searches for the diameters, where tweetgraph makes 128 or more.
    graph.distances(list(range(16)))
    figures["avg_clustering"] = graph.transitivity_avglocal_undirected("zero")
    return pl.DataFrame({"name": list(figures), "value": [float(v) for v in figures.values()]})


def _scores(edges: Edges, graph: Any) -> pl.DataFrame:
    sources = np.random.default_rng(0).permutation(len(edges.ids))[:256].tolist()
    simple = graph.as_undirected().simplify()
    clustering, degree = (
        np.array(simple.transitivity_local_undirected(mode="zero")),
        np.array(simple.degree()),
    )
    with np.errstate(divide="ignore"):
        nearness = sum(
            np.nan_to_num(1 / np.array(graph.distances(source)[0]), posinf=0) for source in sources
        )
    columns = {
        "followers": graph.indegree(),
        "following": graph.outdegree(),
        "pagerank": graph.pagerank(),
        "component": edges.lowest_ids(graph.connected_components("weak").membership),
        "community": edges.lowest_ids(simple.community_leiden("modularity").membership),
        "core": simple.coreness(),
        "triangles": np.round(clustering * degree * (degree - 1) / 2),
        "clustering": clustering,
        "betweenness": np.array(graph.betweenness(sources=sources)) * len(edges.ids) / len(sources),
        "closeness": nearness / len(sources),
        "hub": graph.hub_score(),
        "authority": graph.authority_score(),
    }
    return pl.DataFrame({"id": edges.ids, **columns})


def main(tool: str, path: str, output: str, source: str, job: str) -> None:
    import_module("scipy.sparse.csgraph" if tool == "scipy" else tool)
    report_start()
    edges = Edges(path, source)
    rows = {"scipy": scipy, "networkit": networkit, "igraph": igraph}[tool](edges, job)
    if not isinstance(rows, pl.DataFrame):
        rows = pl.DataFrame({"id": edges.ids, "value": rows})
    rows.write_csv(Path(output, f"{job}.tsv"), separator="\t", include_header=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
