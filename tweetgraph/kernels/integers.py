"""Parse integers, and accept only those that print back the same.

Arrow's cast would take 007 and 0x7 for 7, and is several times slower.
"""

import numpy as np

from tweetgraph.kernels.compiled import Vector, empty, kernel
from tweetgraph.kernels.intrinsics import DIGITS, byte_at, copy_bytes, number_before

_MINUS, _ZERO = b"-0"


def parse_integers(data: Vector, starts: Vector, ends: Vector) -> tuple[Vector, Vector]:
    """The value of each span of `data`, and which spans are odd and have none."""
    values, is_odd = empty(len(starts), np.int64), empty(len(starts), np.bool_)
    _parse(data, starts, ends, np.zeros(DIGITS, np.uint8), values, is_odd)
    return values, is_odd


@kernel
def _parse(
    data: Vector, starts: Vector, ends: Vector, spare: Vector, values: Vector, is_odd: Vector
) -> None:
    for index in range(len(starts)):
        at, end = starts[index], ends[index]
        first = byte_at(data, at) if end > at else 0
        is_negative = first == _MINUS
        if is_negative:
            at += 1
            first = byte_at(data, at) if end > at else 0
        value = np.uint64(2**64 - 1)
        if 0 < end - at <= 19 and (first != _ZERO or (end == at + 1 and not is_negative)):
            if end >= DIGITS:
                value = number_before(data, end, end - at)
            else:
                copy_bytes(spare, DIGITS - (end - at), data, at, end)
                value = number_before(spare, DIGITS, end - at)
        is_odd[index] = value - np.uint64(is_negative) >= np.uint64(2**63)
        values[index] = -np.int64(value) if is_negative else np.int64(value)
