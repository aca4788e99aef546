"""Parse integers, and accept only those that print back the same.

Arrow's cast would take 007 and 0x7 for 7, and is several times slower.
"""

import numpy as np

from tweetgraph.kernels.compiled import Vector, empty, helper, kernel
from tweetgraph.kernels.intrinsics import byte_at, load_word

_MINUS, _ZERO = b"-0"
_ZEROS, _ABOVE_NINE, _TOPS = (np.uint64(0x0101010101010101 * byte) for byte in (48, 118, 128))
_LOW_BYTES, _LOW_PAIRS = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0000FFFF0000FFFF)


def parse_integers(data: Vector, starts: Vector, ends: Vector) -> tuple[Vector, Vector]:
    """The value of each span of `data`, and which spans are odd and have none."""
    values, is_odd = empty(len(starts), np.int64), empty(len(starts), np.bool_)
    _parse(data, starts, ends, values, is_odd)
    return values, is_odd


@kernel
def _parse(data: Vector, starts: Vector, ends: Vector, values: Vector, is_odd: Vector) -> None:
    for index in range(len(starts)):
        at, end = starts[index], ends[index]
        values[index], is_odd[index] = 0, True
        is_negative = end > at and byte_at(data, at) == _MINUS
        at += is_negative
        if not 0 < end - at <= 19 or (byte_at(data, at) == _ZERO and (is_negative or end > at + 1)):
            continue
        value = strays = np.uint64(0)
        count = ((end - at - 1) & 7) + 1  # the first digits, after which they come in eights
        while at < end:
            digits = (_word_at(data, at) ^ _ZEROS) << np.uint64(64 - 8 * count)
            strays |= digits | (digits + _ABOVE_NINE)
            # Join neighbours into numbers of two digits, then four, then eight.
            digits = (digits * np.uint64(10 << 8 | 1) >> np.uint64(8)) & _LOW_BYTES
            digits = (digits * np.uint64(100 << 16 | 1) >> np.uint64(16)) & _LOW_PAIRS
            digits = digits * np.uint64(10_000 << 32 | 1) >> np.uint64(32)
            value = value * np.uint64(100_000_000) + digits
            at, count = at + count, 8
        if not strays & _TOPS and value - np.uint64(is_negative) < np.uint64(2**63):
            values[index] = -np.int64(value) if is_negative else np.int64(value)
            is_odd[index] = False


@helper
def _word_at(data: Vector, at: int) -> np.uint64:
    """Eight bytes, of which those past the end are 0."""
    if at + 8 <= len(data):
        return load_word(data, at)  # type: ignore[no-any-return]
    word, end = np.uint64(0), len(data)
    while end > at:
        end -= 1
        word = word << np.uint64(8) | np.uint64(byte_at(data, end))
    return word
