"""A heap of rows by distance, for kernels. Each row is in it once, and moves up when it nears.

`heap` holds the rows, `keys` their distances in the same order, and `places` where each row is,
or -1. A node has four children, which halves the levels and keeps them in one cache line.
"""

import numpy as np

from tweetgraph.kernels.compiled import Vector, helper


@helper
def push(heap: Vector, keys: Vector, places: Vector, size: int, row: int, key: float) -> int:
    """Add the row, or lower its key. Gives the new size."""
    at = int(places[row])
    if at < 0:
        at, size = size, size + 1
    while at > 0 and keys[np.uint64(at - 1 >> 2)] > key:
        parent = at - 1 >> 2
        _put(heap, keys, places, at, heap[np.uint64(parent)], keys[np.uint64(parent)])
        at = parent
    _put(heap, keys, places, at, row, key)
    return size


@helper
def drop_nearest(heap: Vector, keys: Vector, places: Vector, size: int) -> int:
    """Remove heap[0]. Gives the new size."""
    size, at = size - 1, 0
    nearest, row, key = heap[0], heap[size], keys[size]
    while 4 * at + 1 < size:
        least = 4 * at + 1
        for child in range(least + 1, least + 4 if least + 4 < size else size):
            least = child if keys[np.uint64(child)] < keys[np.uint64(least)] else least
        if keys[np.uint64(least)] >= key:
            break
        _put(heap, keys, places, at, heap[np.uint64(least)], keys[np.uint64(least)])
        at = least
    _put(heap, keys, places, at, row, key)
    places[nearest] = -1
    return size


@helper
def _put(heap: Vector, keys: Vector, places: Vector, at: int, row: int, key: float) -> None:
    heap[np.uint64(at)], keys[np.uint64(at)], places[np.uint64(row)] = row, key, at
