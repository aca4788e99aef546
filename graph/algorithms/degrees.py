"""Degrees: how many follow each user, and how many each follows.

Gives   (id, followers, following, degree). Undirected, all three count neighbours. With
        weights, they are sums of weights.
Method  The lengths of the blocks' rows and columns.
Cost    One pass over the edges.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.graph.base import Graph, Step
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Repeats
from tweetgraph.graph.options import PerUserOptions
from tweetgraph.graph.read.weights import require_finite_sums
from tweetgraph.job import Needs, job
from tweetgraph.options import Option
from tweetgraph.result import Result, aggregate
from tweetgraph.workers.parts import Parts


@dataclass(frozen=True, kw_only=True)
class DegreeOptions(PerUserOptions):
    weighted: Annotated[bool, Option("Add up the weights, in place of the follows.")] = False


def _needs(options: DegreeOptions) -> Needs:
    return Needs(weights=options.weighted, graphframes=not options.weighted, one_view=True)


@job(DegreeOptions, "id followers following degree", _needs)
def degrees(graph: Graph, options: DegreeOptions) -> Result:
    """Followers and following for every user."""
    undirected = graph.options.undirected

    def with_degree(table: pa.Table) -> pa.Table:
        followers, following = table["followers"], table["following"]
        degree = following if undirected else pc.add(followers, following)
        return table.append_column("degree", degree)

    tables = (_follow_weights if options.weighted else follow_counts)(graph).map(with_degree)
    totals = aggregate(tables, follows=("following", "sum"), highest_degree=("degree", "max"))
    return Result(tables, totals, [("degree", "descending"), ("id", "ascending")])


def _follow_weights(graph: Graph) -> Parts[pa.Table]:
    assert isinstance(graph, BlockGraph)
    follows = graph.follows(Repeats.TOTAL)
    following = follows.row_totals()
    with np.errstate(over="ignore"):
        require_finite_sums(2 * following.sum())
    return graph.tables(followers=follows.column_totals(), following=following)


@Step
def follow_counts(graph: BlockGraph) -> Parts[pa.Table]:
    follows = graph.follows(graph.counted_repeats)
    return graph.tables(
        followers=follows.column_totals().astype(np.int64), following=follows.lengths
    )
