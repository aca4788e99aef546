"""Leiden's levels, with each phase shared among threads in a way that cannot change the answer.

Nodes move in batches: all of a batch choose against the same state, and then move in order.
Communities are refined apart from each other, and so are the next level's rows built.
"""

from collections.abc import Callable

import numpy as np

from tweetgraph.graph.leiden import kernels
from tweetgraph.graph.leiden.kernels import Level, Table
from tweetgraph.kernels.compiled import Vector, group_by
from tweetgraph.workers.parts import Workers

_EDGES_WORTH_THREADS = 400_000
_NODES_WORTH_A_THREAD = 500
_BATCHES = 16
_SWEEPS_IN_BATCHES = 3  # the next level makes the moves that are left, for less
_MOST_SWEEPS = 30


class Search:
    def __init__(self, threads: Workers, users: Level, seed: int) -> None:
        self._threads, self._users, self._rng = threads, users, np.random.default_rng(seed)
        size = len(users.strengths)
        self._tables = [
            Table(np.zeros(2 * size), np.empty(size + 1, np.int32)) for _ in range(threads.count)
        ]

    def improved(self, community: Vector) -> Vector:
        """One pass of the method from these communities, which are numbered from 0."""
        level, node_of = self._users, np.arange(len(community), dtype=np.int32)
        while True:
            order = self._rng.permutation(len(community)).astype(np.int32)
            community = _renumbered(self._moved(level, community.copy(), order))
            parts = _renumbered(self._refined(level, community, order))
            if (count := int(parts.max()) + 1) == len(parts):
                return node_of
            inherited = np.empty(count, np.int32)
            inherited[parts] = community
            level, node_of, community = self._merged(level, parts, count), parts[node_of], inherited

    def _shared[T](self, work: Callable[[Vector, Table], T], shares: list[Vector]) -> list[T]:
        if len(shares) == 1:
            return [work(shares[0], self._tables[0])]
        pairs = list(zip(shares, self._tables, strict=False))
        return self._threads.spread(pairs).map(lambda pair: work(*pair)).collect()

    def _thread_count(self, nodes: Vector) -> int:
        return min(self._threads.count, len(nodes) // _NODES_WORTH_A_THREAD + 1)

    def _by_group(self, level: Level, nodes: Vector, groups: Vector) -> list[Vector]:
        """Shares of whole groups with about as many edges each, in the nodes' order within one."""
        order, starts = group_by(groups[nodes], int(groups.max()) + 1)
        members = nodes[order]
        work = np.r_[0, np.cumsum(np.diff(level.starts)[members])][starts]
        marks = np.linspace(0, work[-1], self._thread_count(nodes) + 1)[1:-1]
        return np.split(members, starts[np.searchsorted(work, marks)])

    def _moved(self, level: Level, community: Vector, order: Vector) -> Vector:
        size = len(community)
        totals = np.bincount(community, level.strengths, 2 * size)
        state = community, totals, np.ones(size, bool)
        is_alone = len(level.neighbours) < _EDGES_WORTH_THREADS

        def choose(nodes: Vector, table: Table) -> kernels.Moves:
            return kernels.choose_moves(level, nodes, *state, table, is_alone)

        if is_alone:
            for _ in range(_MOST_SWEEPS):
                if not len(choose(order, self._tables[0]).nodes):
                    break
            return community
        # Sorted, so that a batch reads its rows in the order that they lie in.
        for batch in list(map(np.sort, np.array_split(order, _BATCHES))) * _SWEEPS_IN_BATCHES:
            nodes = kernels.take_unsettled(batch, state[2])
            for moves in self._shared(choose, np.array_split(nodes, self._thread_count(nodes))):
                kernels.make_moves(level, moves, *state)
        return community

    def _refined(self, level: Level, community: Vector, order: Vector) -> Vector:
        parts, totals = np.arange(len(community), dtype=np.int32), level.strengths.copy()
        self._shared(
            lambda nodes, table: kernels.refine(level, nodes, community, parts, totals, table),
            self._by_group(level, order, community),
        )
        return parts

    def _merged(self, level: Level, parts: Vector, count: int) -> Level:
        rows = self._shared(
            lambda members, table: kernels.merge_rows(level, members, parts, table),
            self._by_group(level, np.arange(len(parts), dtype=np.int32), parts),
        )
        lengths, neighbours, weights = map(np.concatenate, zip(*rows, strict=True))
        strengths = np.bincount(parts, level.strengths, count)
        return Level(np.r_[0, np.cumsum(lengths)], neighbours, weights, strengths, level.scale)


def _renumbered(groups: Vector) -> Vector:
    numbers: Vector = np.cumsum(np.bincount(groups) > 0, dtype=np.int32) - 1
    return numbers[groups]
