"""Peers that need no JVM. Arguments: TOOL INPUT OUTPUT_FOLDER SOURCE JOB...

The graph libraries' own readers are slow, so they get Arrow's, with ids numbered by pandas.
"""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

_UNDIRECTED = {"components", "triangles", "cores", "communities"}


class Edges:
    def __init__(self, path: str, source: int) -> None:
        options = csv.ReadOptions(autogenerate_column_names=True)
        table = csv.read_csv(path, options, csv.ParseOptions(delimiter=" "))
        src, dst, *weights = (column.to_numpy() for column in table.columns)
        codes, self.ids = pd.factorize(np.r_[src, dst])
        self.src, self.dst = codes[: len(src)], codes[len(src) :]
        self.weights = weights[0].astype(float) if weights else None
        self.source = int(np.argmax(self.ids == source))

    def distinct(self, *, undirected: bool) -> tuple[np.ndarray, np.ndarray]:
        src, dst = self.src, self.dst
        if undirected:
            src, dst = np.minimum(src, dst)[src != dst], np.maximum(src, dst)[src != dst]
        keys = np.sort(src << 32 | dst)
        keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
        return keys >> 32, keys & 0xFFFFFFFF

    def lowest_ids(self, groups: list[int]) -> np.ndarray:
        return pd.Series(self.ids).groupby(np.array(groups)).transform("min").to_numpy()


def networkit(edges: Edges, job: str) -> object:
    import networkit as nk

    is_search, is_directed = job in ("separation", "dijkstra"), job not in _UNDIRECTED
    keeps_repeats = is_search or job in ("components", "strong")
    pairs = (edges.src, edges.dst) if keeps_repeats else edges.distinct(undirected=not is_directed)
    graph = nk.Graph(len(edges.ids), weighted=job == "dijkstra", directed=is_directed)
    graph.addEdges((edges.weights, pairs) if job == "dijkstra" else pairs)
    if is_search:
        search = nk.distance.Dijkstra if job == "dijkstra" else nk.distance.BFS
        found = search(graph, edges.source, storePaths=False).run().getDistances(asarray=True)
        return pa.array(np.array(found), mask=np.array(found) > 1e300)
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


def igraph(edges: Edges, job: str) -> pa.Table:
    import igraph as ig

    pairs = np.column_stack(edges.distinct(undirected=False))
    graph = ig.Graph(len(edges.ids), pairs, directed=True)
    if job == "scores":
        return _scores(edges, graph)
    if job == "recommend":
        scores = np.array(graph.personalized_pagerank(reset_vertices=[edges.source]))
        hops = np.array(graph.distances(edges.source)[0])
        return pa.table({"id": edges.ids, "score": scores}).filter((hops > 1) & np.isfinite(hops))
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
    return pa.table({"name": list(figures), "value": [float(v) for v in figures.values()]})


def _scores(edges: Edges, graph: Any) -> pa.Table:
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
    return pa.table({"id": edges.ids, **columns})


def duckdb_median(path: str, output: Path) -> None:
    import duckdb

    duckdb.sql(f"""
        COPY (
            SELECT tweet, median(n) OVER (ORDER BY tweet ROWS UNBOUNDED PRECEDING)
            FROM (
                SELECT row_number() OVER () AS tweet, list_unique(string_split(line, ' ')) AS n
                FROM read_csv('{path}', columns = {{'line': 'text'}}, delim = '\t', header = false)
            )
        ) TO '{output}' (DELIMITER '\t', HEADER false)
    """)


def main(tool: str, path: str, output: str, source: str, *jobs: str) -> None:
    import_module(tool)
    imports = time.time() - float(os.environ["BENCHMARK_BEGAN"])
    print(json.dumps({"seconds": {"start": imports}}))
    edges = None if tool == "duckdb" else Edges(path, int(source))
    for job in jobs:
        target = Path(output, job, "part")
        target.parent.mkdir(parents=True)
        if edges is None:
            duckdb_median(path, target)
            continue
        is_per_user = tool == "networkit"
        rows = (
            pa.table({"id": edges.ids, "value": networkit(edges, job)})
            if is_per_user
            else igraph(edges, job)
        )
        options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        csv.write_csv(rows, target, options)


if __name__ == "__main__":
    main(*sys.argv[1:])
