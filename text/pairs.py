"""Count pairs of users, by a shuffle over alphabetical ranges of the first.

The users are numbered within each range, so the pairs are sorted and counted as integers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import Vector, groups, joined, take_strings
from tweetgraph.kernels.interning import intern
from tweetgraph.text.tally import range_bounds, ranges_of
from tweetgraph.workers.parts import Parts, Workers

_PAIRS_PER_RANGE = 4_000_000
_ROWS_PER_TABLE = 1 << 18


class Pairs(NamedTuple):
    src: pa.Array
    dst: pa.Array

    @classmethod
    def of(cls, src: pa.Array | pa.ChunkedArray, dst: pa.Array | pa.ChunkedArray) -> Pairs:
        return cls(joined(src), joined(dst))


class Counted(NamedTuple):
    """Held as numbers, which take a third of the room that their text would."""

    sources: pa.Array
    targets: pa.Array
    src: Vector
    dst: Vector
    weights: Vector

    def table(self) -> pa.Table:
        src, dst = take_strings(self.sources, self.src), take_strings(self.targets, self.dst)
        return pa.table({"src": src, "dst": dst, "weight": self.weights.astype(np.int64)})


def count_pairs(one: Vector, other: Vector) -> tuple[Vector, Vector, Vector]:
    """The distinct pairs of two columns of 32-bit codes, in order, and how often each occurs."""
    keys = one.astype(np.int64) << 32 | other
    keys.sort()
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    ends = (keys[firsts] >> 32).astype(np.int32), keys[firsts].astype(np.int32)
    return *ends, np.diff(firsts, append=len(keys))


def merge_pairs(workers: Workers, pairs: Parts[Pairs]) -> Parts[pa.Table]:
    """(src, dst, weight) in code-point order."""
    total = sum(pairs.map(lambda some: len(some.src)).collect())
    count = max(min(workers.count, total // 1000 + 1), total // _PAIRS_PER_RANGE + 1)
    bounds = range_bounds(
        pairs, lambda p, step: p.src.take(np.arange(0, len(p.src), step)), total, count
    )

    def routed(some: Pairs) -> Iterator[tuple[int, Pairs]]:
        for number, share in groups(ranges_of(some.src, bounds), count):
            yield number, Pairs(take_strings(some.src, share), take_strings(some.dst, share))

    def counted(shares: list[Pairs]) -> Counted:
        (sources, src), (targets, dst) = (_ranked([share[at] for share in shares]) for at in (0, 1))
        return Counted(sources, targets, *count_pairs(src, dst))

    def in_slices(whole: Counted) -> Iterator[Counted]:
        for start in range(0, max(1, len(whole.src)), _ROWS_PER_TABLE):
            yield Counted(
                *whole[:2], *(each[start : start + _ROWS_PER_TABLE] for each in whole[2:])
            )

    merged = pairs.flat_map(routed).shuffle(count).map(counted)
    return merged.flat_map(in_slices).map(Counted.table).keep()


def _ranked(columns: list[pa.Array]) -> tuple[pa.Array, Vector]:
    """The distinct users in order, and the place of each row's among them."""
    codes, users = intern(pa.concat_arrays([pa.array([], pa.large_string()), *columns]))
    order = pc.sort_indices(users).to_numpy()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return users.take(order), ranks[codes]
