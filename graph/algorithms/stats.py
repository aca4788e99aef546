"""The table that SNAP publishes for a graph, and its reciprocity.

Gives   (name, value). Edges are distinct pairs, self-follows included.
Method  The other algorithms' totals. The diameters come from breadth-first searches of the
        undirected graph, by graph/search_in_bits.py.
Limits  Above 2,048 users the diameters are estimates, from 128 or more seeded random starts.
Source  Leskovec, Kleinberg and Faloutsos, 2007, for the 90th-percentile effective diameter.
"""

from collections import Counter

import numpy as np
import pyarrow as pa

from tweetgraph.graph.algorithms.components import strong_labels, weak_labels
from tweetgraph.graph.algorithms.triangles import triangles
from tweetgraph.graph.base import Graph
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block, Direction, View
from tweetgraph.graph.options import GraphOptions, PerUserOptions
from tweetgraph.graph.search_in_bits import in_words, search_together
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.result import Result, Totals

_EXACT_UP_TO = 2048
ESTIMATES = ("diameter", "effective_diameter")


@job(GraphOptions, "name value", Needs(whole_graph=96))
def stats(graph: BlockGraph, options: GraphOptions) -> Result:
    """The graph in figures, as SNAP publishes them, and its reciprocity."""
    totals = graph_figures(graph, pairs_by_hops(graph))
    values = pa.array([float(value or 0) for value in totals.values()])
    table = pa.table({"name": pa.array(list(totals), pa.large_string()), "value": values})
    remark = f"{' and '.join(ESTIMATES)} are estimates from a sample of users."
    return Result(
        graph.session.threads.spread([table]),
        totals,
        remark=remark if is_sampled(graph) else None,
        is_short=True,
        rows_are_totals=True,
    )


def is_sampled(graph: Graph) -> bool:
    return graph.size > _EXACT_UP_TO


def graph_figures(graph: BlockGraph, pairs_at: Vector) -> Totals:
    follows, undirected = graph.follows().whole(), graph.options.undirected
    weak = weak_labels(graph)
    strong = weak if undirected else strong_labels(graph)
    weak_sizes, strong_sizes = np.bincount(weak), np.bincount(strong)
    loops, _ = _count_edges(follows, np.ones(graph.size, bool))
    links = len(follows.neighbours) - loops
    pairs = len(graph.view(View(Direction.PAIRS)).whole().neighbours)
    edges = loops + (pairs if undirected else links)

    def edges_inside(is_member: Vector) -> int:
        own_loops, own_links = _count_edges(follows, is_member)
        return int(own_loops + own_links // (2 if undirected else 1))

    return {
        "nodes": graph.size,
        "edges": edges,
        "self_loops": loops,
        "duplicate_rows": graph.rows_read - edges,
        "reciprocity": 2 * (links - pairs) / links if links else 0.0,
        "components": int(np.count_nonzero(weak_sizes)),
        "wcc_nodes": int(weak_sizes.max()),
        "wcc_edges": edges_inside(weak == weak_sizes.argmax()),
        "strong_components": int(np.count_nonzero(strong_sizes)),
        "scc_nodes": int(strong_sizes.max()),
        "scc_edges": edges_inside(strong == strong_sizes.argmax()),
        **triangles.run(graph, PerUserOptions()).totals,
        "diameter": len(pairs_at) - 1,
        "effective_diameter": _effective_diameter(pairs_at),
    }


@kernel
def _count_edges(block: Block, is_member: Vector) -> tuple[int, int]:
    """The self-follows, and the other follows, among the members."""
    loops = links = 0
    for user in range(len(is_member)):
        if not is_member[user]:
            continue
        for other in block.neighbours[block.starts[user] : block.starts[user + 1]]:
            loops += other == user
            links += other != user and is_member[other]
    return loops, links


def _effective_diameter(pairs_at: Vector) -> float:
    """The hops within which 90% of connected pairs lie, interpolated between whole hops."""
    within = np.cumsum(np.r_[0, pairs_at[1:]])
    return float(np.interp(0.9 * within[-1], within, np.arange(len(within)))) if within[-1] else 0.0


def pairs_by_hops(graph: BlockGraph) -> Vector:
    """How many pairs of a starting user and any user are 0, 1, 2 ... hops apart, either way."""
    friends = graph.view(View(Direction.FRIENDS)).whole()
    starts = np.random.default_rng(0).permutation(graph.size)
    if is_sampled(graph):
        affordable = 2**31 // (len(friends.neighbours) + 50 * graph.size) // 64 * 64
        starts = starts[: min(1024, max(128, affordable))]
    batches = graph.session.threads.spread(list(in_words(starts)))
    found: Counter[int] = Counter()
    for counts in batches.map(lambda some: search_together(friends, some).pairs_at).stream():
        found.update(dict(enumerate(counts.tolist())))
    return np.array([found[hops] for hops in range(len(found))])
