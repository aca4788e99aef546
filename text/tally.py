"""Add up counts of strings by a shuffle over alphabetical ranges, so no process holds them all."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import Vector, groups, kernel, take_strings, unpack_strings
from tweetgraph.kernels.interning import intern
from tweetgraph.workers.parts import Parts, Workers

_KEYS_PER_RANGE = 500_000  # few enough for a range's hash table to stay in the cache
_SAMPLE_PER_RANGE = 200


class Tally(NamedTuple):
    """A key may repeat."""

    keys: pa.Array
    counts: Vector


def merge(workers: Workers, tallies: Parts[Tally]) -> Parts[Tally]:
    """Each key once with its total, in code-point order. `tallies` is read several times."""
    total = sum(tallies.map(lambda tally: len(tally.keys)).collect())
    ranges = max(min(workers.count, total // 1000 + 1), total // _KEYS_PER_RANGE)
    nothing = Tally(pa.array([], pa.large_string()), np.zeros(0, np.int64))
    if not total:
        return workers.spread([nothing])

    def sampled(tally: Tally, step: int) -> pa.Array:
        return tally.keys.take(np.arange(0, len(tally.keys), step))

    bounds = range_bounds(tallies, sampled, total, ranges)

    def routed(tally: Tally) -> Iterator[tuple[int, Tally]]:
        for number, share in groups(ranges_of(tally.keys, bounds), ranges):
            yield number, Tally(take_strings(tally.keys, share), tally.counts[share])

    def added(shares: list[Tally]) -> Tally:
        codes, keys = intern(pa.concat_arrays([share.keys for share in [nothing, *shares]]))
        counts = _add_by_code(
            codes, np.concatenate([s.counts for s in [nothing, *shares]]), len(keys)
        )
        order = pc.sort_indices(keys)  # UTF-8 bytes sort as their code points do
        return Tally(keys.take(order), counts[order.to_numpy()])

    return tallies.flat_map(routed).shuffle(ranges).map(added).keep()


def range_bounds[T](
    parts: Parts[T], sampled: Callable[[T, int], pa.Array], total: int, ranges: int
) -> pa.Array:
    """Cut `total` strings into equal ranges. `sampled` gives every nth of an item's."""
    step = total // (_SAMPLE_PER_RANGE * ranges) + 1
    samples = parts.map(lambda item: sampled(item, step)).collect()
    sample = pa.concat_arrays([pa.array([], pa.large_string()), *samples]).sort()
    return sample.take(len(sample) * np.arange(1, ranges) // ranges)


def ranges_of(strings: pa.Array, bounds: pa.Array) -> Vector:
    return _ranges_of(*unpack_strings(strings), *unpack_strings(bounds))


@kernel
def _add_by_code(codes: Vector, counts: Vector, size: int) -> Vector:
    totals = np.zeros(size, np.int64)
    for position, code in enumerate(codes):
        totals[code] += counts[position]
    return totals


@kernel
def _ranges_of(data: Vector, offsets: Vector, bound_data: Vector, bound_offsets: Vector) -> Vector:
    """How many of the sorted bounds each string is at or above."""
    heads, bound_heads = _heads(data, offsets), _heads(bound_data, bound_offsets)
    found = np.empty(len(heads), np.int32)
    for index, head in enumerate(heads):
        low, size = 0, len(bound_heads) + 1
        while size > 1:
            half = size // 2
            bound = low + half - 1
            is_above = head > bound_heads[bound]
            if head == bound_heads[bound]:
                is_above = _is_at_or_above(
                    data[offsets[index] : offsets[index + 1]],
                    bound_data[bound_offsets[bound] : bound_offsets[bound + 1]],
                )
            low, size = low + half * is_above, size - half
        found[index] = low
    return found


@kernel
def _heads(data: Vector, offsets: Vector) -> Vector:
    """Each string's first bytes as a number, which settles most comparisons in one step."""
    heads = np.zeros(len(offsets) - 1, np.int64)
    for index in range(len(heads)):
        start, head = offsets[index], 0
        for at in range(start, start + 4):
            head = head << 8 | (data[at] if at < offsets[index + 1] else 0)
        heads[index] = head
    return heads


@kernel
def _is_at_or_above(one: Vector, other: Vector) -> bool:
    for at in range(min(len(one), len(other))):
        if one[at] != other[at]:
            return bool(one[at] > other[at])
    return len(one) >= len(other)
