"""Shortest paths: degrees of separation, and Dijkstra's weighted distances.

Gives   (id, hops) or (id, distance), null where unreachable. With a target, the users on one
        shortest path: of those with the fewest hops, the one that steps back to the lowest ids.
Method  Pregel supersteps from the frontier. In each, a block runs Dijkstra's algorithm as far
        as its own rows reach, so one block needs one superstep at any diameter. Where each edge
        is one hop, rows are reached in order, and a queue takes the heap's place.
Cost    A superstep for each time that a shortest path crosses between blocks.
Limits  Raises InputError for a distance beyond the largest float.
Source  Dijkstra, 1959; Malewicz et al., 2010.
"""

import sys
from dataclasses import dataclass
from typing import Annotated, Protocol

import numpy as np
import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.graph.base import Graph, Step, with_columns
from tweetgraph.graph.blocks.blocks import Blocks
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.blocks.messages import Combine, Messages
from tweetgraph.graph.blocks.packing import Block, Repeats
from tweetgraph.graph.options import PerUserOptions, UserId
from tweetgraph.kernels.compiled import Vector, helper, kernel, read_only
from tweetgraph.kernels.heap import drop_nearest, push
from tweetgraph.kernels.intrinsics import prefetch
from tweetgraph.options import Option
from tweetgraph.result import Result, Totals, aggregate
from tweetgraph.workers.parts import Parts

_ANY_EDGE = np.empty(0)
_AHEAD = 8
TOO_FAR = sys.float_info.max
"""Where a sum that overflows stops, since infinity means that there is no path."""


@dataclass(frozen=True)
class PathOptions(PerUserOptions):
    source: Annotated[UserId, Option("The user to start from.", "ID", flag="from")]
    target: Annotated[UserId | None, Option("Give the path to this user.", "ID", flag="to")] = None


def shortest_paths(graph: Graph, options: PathOptions, field: pa.Field, weighted: bool) -> Result:
    """`field` is the column that the distances go in."""
    source = graph.user(options.source)
    target = None if options.target is None else graph.user(options.target)
    column, kind = field.name, field.type

    def shaped(table: pa.Table) -> pa.Table:
        return with_columns(table, **{column: table["distance"].cast(kind)})

    search = search_from(graph, source, weighted)
    if target is None:
        tables = search.distances().map(shaped)
        totals = aggregate(tables, reached=(column, "count"), farthest=(column, "max"))
        require_finite(totals["farthest"])
        return Result(tables, totals, [(column, "ascending"), ("id", "ascending")])
    path = shaped(search.path_to(target))
    length: Totals = {column: path[column][-1].as_py() if len(path) else None}
    remark = None if len(path) else f"There is no path from {source} to {target}."
    return Result(graph.session.threads.spread([path]), length, remark=remark, is_short=True)


def require_finite(distance: object) -> None:
    if distance == TOO_FAR:
        raise InputError(
            f"The weights on a shortest path add up to more than the limit of {TOO_FAR:.2g}. "
            "Scale them down."
        )


class _Search(Protocol):
    def distances(self) -> Parts[pa.Table]: ...
    def path_to(self, target: UserId) -> pa.Table: ...


@Step
def search_from(graph: BlockGraph, source: UserId, weighted: bool) -> _Search:
    return _BlockSearch(graph, source, weighted)


class _BlockSearch:
    def __init__(self, graph: BlockGraph, source: UserId, weighted: bool) -> None:
        self.graph, self.source = graph, graph.number(source)
        self.blocks = graph.follows(Repeats.LIGHTEST if weighted else Repeats.DROP)
        self.distance = distances_from(self.blocks, self.source)

    def distances(self) -> Parts[pa.Table]:
        return self.graph.tables(distance=pa.array(self.distance, mask=np.isinf(self.distance)))

    def path_to(self, target: UserId) -> pa.Table:
        path = [self.graph.number(target)]
        require_finite(self.distance[path[0]])
        if np.isinf(self.distance[path[0]]):
            path = []
        else:
            # Counting hops along the shortest paths keeps zero weights from leading in circles.
            hops = distances_from(self.blocks, self.source, self.distance)
            parents = self.blocks.reduce(_parents, Combine.MIN, self.distance, hops)
            while path[-1] != self.source:
                path.append(int(parents[path[-1]]))
        users = np.array(path[::-1], np.int64)
        return with_columns(self.graph.users.take(users), distance=self.distance[users])


def distances_from(blocks: Blocks, source: int, along: Vector = _ANY_EDGE) -> Vector:
    """Infinity is unreachable. Given distances as `along`, count hops on shortest paths only."""
    users = len(blocks.lengths)
    distance, expanded_at = np.full(users, np.inf), np.full(users, np.inf)
    distance[source] = 0
    while len(frontier := np.flatnonzero(distance < expanded_at)):
        expanded_at[frontier] = distance[frontier]
        sent = blocks.send_from_whole(_superstep, Combine.MIN, 2 * users, distance, frontier, along)
        for addresses, found in list(sent):
            reached, is_expanded = addresses % users, addresses >= users
            np.minimum.at(distance, reached, found)
            expanded_at[reached[is_expanded]] = found[is_expanded]
    return distance


def _superstep(block: Block, known: Vector, frontier: Vector, along: Vector) -> Messages:
    """Nearer distances. Its own users, which it goes on from, have their address + all users."""
    before = known[block.first : block.end]
    distance, rows = before.copy(), len(before)
    own = frontier[(block.first <= frontier) & (frontier < block.end)] - block.first
    room = len(block.neighbours) if rows < len(known) else 0
    sent = Messages(np.empty(room, np.int64), np.empty(room))
    heap = np.empty(rows, np.int32), np.empty(rows), np.full(rows, -1, np.int32)
    queue = np.empty(rows, np.int32)
    count = _search(block, read_only(known), own, read_only(along), distance, sent, queue, *heap)
    nearer = np.flatnonzero(distance < before)
    return Messages(
        np.concatenate([sent.users[:count], len(known) + block.first + nearer]),
        np.concatenate([sent.values[:count], distance[nearer]]),
    )


@kernel
def _search(
    block: Block,
    known: Vector,
    own: Vector,
    along: Vector,
    distance: Vector,
    sent: Messages,
    queue: Vector,
    heap: Vector,
    keys: Vector,
    places: Vector,
) -> int:
    """Lower `distance` from the rows in `own`. Gives the number of offers sent to other blocks."""
    first, starts, neighbours, weights = block
    size = count = head = tail = 0
    counts_hops = len(along) > 0 or len(weights) == 0
    for row in own:
        size = push(heap, keys, places, size, row, distance[row])
    while size or head < tail:
        if head < tail and not (size and keys[0] < distance[queue[head]]):
            row, reached_at, head = queue[head], distance[queue[head]], head + 1
            if head + 3 * _AHEAD < tail:
                _fetch_ahead(block, distance, queue, head)
        else:
            row, reached_at = heap[0], keys[0]
            size = drop_nearest(heap, keys, places, size)
            if reached_at > distance[row]:  # it has been through the queue since
                continue
            prefetch(neighbours, starts[heap[0]])  # likely to be next
            prefetch(weights, starts[heap[0]])
        for edge in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            other, length = neighbours[edge], weights[edge] if len(weights) else 1.0
            if len(along):
                if along[first + row] + length != along[other]:
                    continue
                length = 1.0
            offer, place = reached_at + length, np.uint64(other - first)
            offer = TOO_FAR if offer > TOO_FAR else offer
            if place >= np.uint64(len(distance)):
                if offer < known[other]:
                    sent.users[count], sent.values[count], count = other, offer, count + 1
            elif offer < distance[place]:
                distance[place] = offer
                if starts[place] == starts[place + np.uint64(1)]:
                    continue
                if counts_hops:
                    queue[tail], tail = place, tail + 1
                else:
                    size = push(heap, keys, places, size, other - first, offer)
    return count


@helper
def _fetch_ahead(block: Block, distance: Vector, queue: Vector, head: int) -> None:
    """A row's start leads to its edges, and those to their users, so each is fetched in turn."""
    first, starts, neighbours, _ = block
    row, later, last = queue[head + _AHEAD], queue[head + 2 * _AHEAD], queue[head + 3 * _AHEAD]
    prefetch(starts, last)
    prefetch(distance, last)
    prefetch(neighbours, starts[later])
    for edge in range(starts[row], min(starts[row] + _AHEAD, starts[row + 1])):
        prefetch(distance, neighbours[edge] - first)
        prefetch(starts, neighbours[edge] - first)


@kernel
def _parents(block: Block, distance: Vector, hops: Vector) -> Messages:
    """Each user offers to be the step before those whom it leads to on a shortest path."""
    first, starts, neighbours, weights = block
    children = np.empty(starts[-1] - starts[0], np.int32)
    parents, sent = np.empty(len(children)), 0
    for user in range(first, first + len(starts) - 1):
        for edge in range(starts[user - first], starts[user - first + 1]):
            other, length = neighbours[edge], weights[edge] if len(weights) else 1.0
            if distance[user] + length == distance[other] and hops[user] + 1 == hops[other]:
                children[sent], parents[sent], sent = other, user, sent + 1
    return Messages(children[:sent], parents[:sent])
