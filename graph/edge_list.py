"""A graph's edges as tables of ids, in order and each once."""

import numpy as np
import pyarrow as pa

from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Edges, Repeats
from tweetgraph.graph.read.weights import require_finite_sums
from tweetgraph.result import aggregate
from tweetgraph.workers.parts import Parts


def edge_list(graph: BlockGraph, weighted: bool) -> Parts[pa.Table]:
    """(src, dst) and perhaps the sum of their weights. Undirected, the lower id comes first."""
    ids = graph.call.enter_context(graph.workers.share(graph.ids))
    undirected = graph.options.undirected

    def table(edges: Edges) -> pa.Table:
        edges = edges.where(edges.src <= edges.dst) if undirected else edges
        _, src, dst, weights = edges.where(np.argsort(edges.src.astype(np.int64) << 32 | edges.dst))
        columns = {"src": ids.value.take(src), "dst": ids.value.take(dst)}
        return pa.table(columns | ({"weight": weights.astype(np.float64)} if weighted else {}))

    tables = graph.follows(Repeats.TOTAL if weighted else Repeats.DROP).edges().map(table).keep()
    graph.call.callback(tables.release)
    if weighted:
        require_finite_sums(np.array(aggregate(tables, most=("weight", "max"))["most"] or 0))
    return tables
