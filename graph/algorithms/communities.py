"""Communities: groups with more follows inside them than chance would give.

Gives   (id, community), labelled by the lowest id, on the undirected simple graph. Each is
        connected. With weights, those of a pair's rows add up, in both directions.
Method  Leiden's, in graph/leiden/, on the whole graph in one process. It is repeated from its own
        result while that gains enough.
Check   The modularity is worked out apart from the search, in double precision.
Source  Traag, Waltman and van Eck, 2019; Sahu, 2023, for pruning and dense tables.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from tweetgraph.errors import UsageError
from tweetgraph.graph.blocks.blocks import OneBlock
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.packing import Block, Direction, Repeats, View
from tweetgraph.graph.leiden.kernels import Level
from tweetgraph.graph.leiden.search import Search
from tweetgraph.graph.options import PerUserOptions, Seeded
from tweetgraph.graph.read.weights import require_finite_sums
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.options import Option
from tweetgraph.result import Result

_MOST_PASSES = 10
_WORTH_A_PASS = 0.005


@dataclass(frozen=True, kw_only=True)
class CommunityOptions(Seeded, PerUserOptions):
    resolution: Annotated[float, Option("Higher gives smaller communities.")] = 1.0
    weighted: Annotated[bool, Option("Count a link by its weight.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.resolution < math.inf:
            raise UsageError(f"--resolution must be above 0, not {self.resolution}.")


def _needs(options: CommunityOptions) -> Needs:
    per_row = 160 if options.weighted else 112
    return Needs(weights=options.weighted, whole_graph=per_row, one_view=True)


@job(CommunityOptions, "id community", _needs)
def communities(graph: BlockGraph, options: CommunityOptions) -> Result:
    """Groups that follow each other, by Leiden's method."""
    labels, modularity = find_communities(graph, options)
    sizes = np.bincount(labels)
    return Result(
        graph.tables(community=graph.ids.take(labels)),
        {
            "communities": int(np.count_nonzero(sizes)),
            "largest": int(sizes.max()),
            "modularity": modularity,
        },
    )


def find_communities(graph: BlockGraph, options: CommunityOptions) -> tuple[Vector, float]:
    """Each user's label, and the modularity."""
    repeats, threads = Repeats.TOTAL if options.weighted else Repeats.DROP, graph.session.threads
    whole = graph.view(View(Direction.FRIENDS, repeats)).whole()
    friends = OneBlock(threads, _rescaled(whole) if options.weighted else whole)
    strengths, labels = friends.row_totals(), np.arange(graph.size, dtype=np.int32)
    if not (total := strengths.sum()):
        return labels, 0.0
    _, starts, neighbours, weights = friends.block
    users = Level(starts, neighbours, weights.astype("f4"), strengths, options.resolution / total)
    search, best = Search(threads, users, options.seed), -math.inf
    for number in range(_MOST_PASSES):
        graph.session.progress.activity = f"Communities, pass {number + 1}"
        found = search.improved(labels)
        expected = np.square(np.bincount(found, strengths) / total).sum()
        modularity = friends.each(_inside, found).sum() / total - options.resolution * expected
        gain = modularity - best
        if gain > 0:
            labels, best = found, float(modularity)
        if gain < _WORTH_A_PASS:
            break
    return _lowest_of_each(labels), best


def _lowest_of_each(groups: Vector) -> Vector:
    """Label each user's group by its lowest member."""
    lowest = np.full(groups.max() + 1, len(groups))
    np.minimum.at(lowest, groups, np.arange(len(groups)))
    return lowest[groups]


def _rescaled(friends: Block) -> Block:
    """With weights up to 1, and no edge that the search's single precision would take for 0."""
    require_finite_sums(friends.weights)
    weights = friends.weights.astype(np.float64) / (friends.weights.max(initial=0) or 1)
    is_link = weights > np.finfo(np.float32).tiny
    starts = np.r_[0, np.cumsum(is_link)][friends.starts]
    return Block(0, starts, friends.neighbours[is_link], weights[is_link])


@kernel
def _inside(friends: Block, labels: Vector) -> Vector:
    """The weight of each user's links within their community."""
    first, starts, neighbours, weights = friends
    inside = np.empty(len(starts) - 1)
    for row in range(len(inside)):
        own, total = labels[first + row], 0.0
        for edge in range(starts[row], starts[row + 1]):
            is_inside = labels[np.uint32(neighbours[np.uint64(edge)])] == own
            total += is_inside * (weights[edge] if len(weights) else 1.0)
        inside[row] = total
    return inside
