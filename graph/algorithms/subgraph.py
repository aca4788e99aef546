"""A part of the graph, as an edge list.

Gives   (src, dst) in order, each follow once, and with weights their sum. Undirected, each pair
        once, with the lower id first.
Method  Each filter sees what those before it left, in the order of the options below.
Cost    The edges are packed again for each filter. A core takes a superstep for each time that
        its peeling crosses between blocks.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from tweetgraph.errors import InputError, UsageError
from tweetgraph.graph.algorithms.components import weak_labels
from tweetgraph.graph.blocks.blocks import edges_of
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.messages import Combine, Messages, delivered
from tweetgraph.graph.blocks.packing import Block, Direction, Edges, Repeats, View
from tweetgraph.graph.edge_list import edge_list
from tweetgraph.graph.options import GraphOptions, UserId
from tweetgraph.job import Needs, job
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.options import Option
from tweetgraph.result import Result, Totals, aggregate

_BACKWARDS = -1.0  # in place of a weight, which is never negative


@dataclass(frozen=True, kw_only=True)
class SubgraphOptions(GraphOptions):
    users: Annotated[
        Any, Option("Keep the follows among these users.", "FILE", repeats=True, is_path=True)
    ] = ()
    mutual: Annotated[bool, Option("Keep the follows that are returned.")] = False
    around: Annotated[UserId | None, Option("Keep this user's neighbourhood.", "ID")] = None
    hops: Annotated[int | None, Option("How far it reaches, either way (1).")] = None
    min_core: Annotated[int | None, Option("Keep those with K neighbours who are kept.", "K")] = (
        None
    )
    largest: Annotated[bool, Option("Keep the largest component.")] = False
    weighted: Annotated[bool, Option("Give each follow's total weight.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hops is not None and self.around is None:
            raise UsageError("--hops is for --around.")
        if min(self.hops or 0, self.min_core or 0) < 0:
            raise UsageError("--hops and --min-core start at 0.")


@job(SubgraphOptions, "src dst", lambda options: Needs(weights=options.weighted))
def subgraph(graph: BlockGraph, options: SubgraphOptions, users: pa.Table | None = None) -> Result:
    """Cut out an ego network, the mutual follows, a core or the largest component."""
    totals: Totals = {}
    centre = None if options.around is None else graph.number(graph.user(options.around))
    if users is not None:
        numbers = graph.numbers(users["src"])
        if (numbers < 0).all():
            raise InputError("None of the ids in --users is in the graph.")
        totals["listed_but_absent"] = int(np.count_nonzero(numbers < 0))
        graph = _among(graph, np.bincount(numbers[numbers >= 0], minlength=graph.size) > 0)
    if options.mutual and not graph.options.undirected:
        graph = _mutual(graph)
    if centre is not None:
        graph = _among(graph, _around(graph, centre, 1 if options.hops is None else options.hops))
    if options.min_core:
        graph = _among(graph, _in_core(graph, options.min_core))
    if options.largest:
        graph = _among(graph, _in_largest(graph))
    tables = edge_list(graph, options.weighted)
    columns = ("src", "dst", "weight") if options.weighted else None
    return Result(tables, aggregate(tables, edges=("src", "count")) | totals, columns=columns)


def _among(graph: BlockGraph, is_kept: Vector) -> BlockGraph:
    shared = graph.call.enter_context(graph.workers.share(is_kept))
    return graph.with_edges(
        graph.edges.map(
            lambda edges: edges.where(shared.value[edges.src] & shared.value[edges.dst])
        )
    )


def _mutual(graph: BlockGraph) -> BlockGraph:
    """Each row goes to its target's block too, where it meets the row that returns it."""

    def both_ways(edges: Edges) -> Edges:
        key, src, dst, weights = edges
        own = weights if len(weights) else np.ones(len(src))
        marks = np.r_[own, np.full(len(src), _BACKWARDS)]
        return Edges(key, np.r_[src, dst], np.r_[dst, src], marks)

    def returned(block: Block) -> Edges:
        edges = edges_of(block)
        pairs, is_own = edges.src.astype(np.int64) << 32 | edges.dst, edges.weights >= 0
        kept = edges.where(is_own & np.isin(pairs, pairs[~is_own]))
        return kept._replace(weights=kept.weights.astype(np.float64))

    blocks = graph.pack(graph.edges, both_ways, Repeats.KEEP)
    graph.call.callback(blocks.parts.release)
    return graph.with_edges(blocks.parts.map(returned))


def _around(graph: BlockGraph, centre: int, hops: int) -> Vector:
    friends = graph.view(View(Direction.FRIENDS))
    is_reached: Vector = np.arange(graph.size) == centre
    frontier = is_reached
    for _ in range(hops):
        if not (frontier := (friends.column_totals(frontier) > 0) & ~is_reached).any():
            break
        is_reached = is_reached | frontier
    return is_reached


def _in_core(graph: BlockGraph, least: int) -> Vector:
    friends, users = graph.view(View(Direction.FRIENDS)), graph.size
    degree, is_peeled = friends.lengths.astype(np.int32), np.zeros(users, bool)
    while len(frontier := np.flatnonzero((degree < least) & ~is_peeled)):
        sent = friends.send_from_whole(_peel, Combine.SUM, 2 * users, degree, frontier, least)
        lost, peeled = delivered(sent, Combine.SUM, 0, 2 * users).reshape(2, users)
        degree, is_peeled = degree - lost.astype(np.int32), is_peeled | (peeled > 0)
    return ~is_peeled


@kernel
def _peel(friends: Block, degree: Vector, frontier: Vector, least: int) -> Messages:
    """A message for each neighbour lost. Those peeled here have their address + all users."""
    first, starts, neighbours, _ = friends
    end = first + len(starts) - 1
    left, sent = degree[first:end].copy(), 0
    addresses = np.empty(starts[-1] - starts[0] + len(left), np.int64)
    peeled = [user for user in frontier if first <= user < end]
    while peeled:
        user = peeled.pop()
        addresses[sent], sent = len(degree) + user, sent + 1
        for other in neighbours[starts[user - first] : starts[user - first + 1]]:
            addresses[sent], sent = other, sent + 1
            if first <= other < end:
                left[other - first] -= 1
                if left[other - first] == least - 1:
                    peeled.append(np.int64(other))
    return Messages(addresses[:sent], np.empty(0))


def _in_largest(graph: BlockGraph) -> Vector:
    """In a tie, the one with the lowest id. A user with no edge is no component."""
    labels = weak_labels(graph)
    sizes = np.bincount(labels) * (np.bincount(labels, graph.follows().lengths) > 0)
    is_in: Vector = labels == sizes.argmax()
    return is_in
