"""Number distinct strings in order of first appearance, for words and for text ids.

Arrow's dictionary_encode gives the same answer, but it takes several times as long and needs each
word copied out of its tweet first.
"""

import secrets

import numpy as np
import pyarrow as pa

from tweetgraph.compiled import Vector, kernel, pack_strings, unpack_strings
from tweetgraph.machine import load_word, prefetch, store_word

MIX = np.uint64(0x9E3779B97F4A7C15)
AHEAD = 16
"""How many lookups ahead a table's slot is prefetched."""
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


def new_seed() -> int:
    """Seeds are random so that no input can make every string collide. No result shows them."""
    return secrets.randbits(62)


def _padded(data: Vector, ends: Vector) -> Vector:
    """The kernels read in words of eight bytes, so they may look past the last string."""
    if len(ends) and ends[-1] + 16 > len(data):
        data = np.concatenate([data[: ends[-1]], np.zeros(16, np.uint8)])
        data.flags.writeable = False
    return data


def fingerprints(data: Vector, starts: Vector, ends: Vector, seed: int) -> Vector:
    return _fingerprints(_padded(data, ends), starts, ends, seed)


@kernel
def _fingerprints(data: Vector, starts: Vector, ends: Vector, seed: int) -> Vector:
    prints = np.empty(len(starts), np.uint64)
    for index in range(len(starts)):
        start, size = starts[index], ends[index] - starts[index]
        state = np.uint64(seed + size) * MIX
        # Sixteen bytes a turn: one turn for most words, so the branch is well predicted.
        for done in range(0, size, 16):
            for step in (done, done + 8):
                state ^= load_word(data, start + step) & _LOW_BYTES[min(8, max(0, size - step))]
                state *= MIX
                state = (state ^ (state >> np.uint64(32))) * MIX
        prints[index] = state
    return prints


@kernel
def _intern(
    data: Vector,
    starts: Vector,
    ends: Vector,
    prints: Vector,
    slots: Vector,
    codes: Vector,
    kept: Vector,
    offsets: Vector,
    index: int,
    count: int,
) -> tuple[int, int]:
    """Go on from span `index` with `count` strings known, until the table is half full.

    A slot holds the top of a fingerprint above a code + 1, so the table can grow without hashing
    again, and a probe that misses seldom touches the strings.
    """
    size_of_table = len(slots)
    while index < len(starts) and 2 * count < size_of_table:
        later = np.int64(prints[min(index + AHEAD, len(starts) - 1)] >> np.uint64(33))
        prefetch(slots, later * size_of_table >> 31)
        start, size = starts[index], ends[index] - starts[index]
        tag = np.int64(prints[index] >> np.uint64(33))
        slot = tag * size_of_table >> 31
        while slots[slot]:
            code = (slots[slot] & 0xFFFFFFFF) - 1
            if slots[slot] >> 32 == tag and offsets[code + 1] - offsets[code] == size:
                difference = np.uint64(0)
                for done in range(0, size, 16):
                    for step in (done, done + 8):
                        words = load_word(kept, offsets[code] + step) ^ load_word(
                            data, start + step
                        )
                        difference |= words & _LOW_BYTES[min(8, max(0, size - step))]
                if not difference:
                    break
            slot = (slot + 1) & (size_of_table - 1)
        else:
            code = count
            for step in range(0, size, 8):
                store_word(kept, offsets[code] + step, load_word(data, start + step))
            offsets[code + 1] = offsets[code] + size
            count += 1
            slots[slot] = tag << 32 | count
        codes[index] = code
        index += 1
    return index, count


@kernel
def _move_slots(slots: Vector, grown: Vector) -> None:
    for entry in slots:
        if entry:
            slot = (entry >> 32) * len(grown) >> 31
            while grown[slot]:
                slot = (slot + 1) & (len(grown) - 1)
            grown[slot] = entry


def intern_spans(data: Vector, starts: Vector, ends: Vector) -> tuple[Vector, pa.Array]:
    """Return a code for each span of `data`, and the distinct strings that the codes index."""
    data = _padded(data, ends)
    spans = (data, starts, ends, _fingerprints(data, starts, ends, new_seed()))
    codes, offsets = np.empty(len(starts), np.int32), np.zeros(len(starts) + 1, np.int64)
    kept = np.empty(len(data) + 16, np.uint8)
    slots = np.zeros(1 << max(4, len(starts).bit_length() - 4), np.int64)
    index, count = _intern(*spans, slots, codes, kept, offsets, 0, 0)
    while index < len(starts):
        full, slots = slots, np.zeros(4 * len(slots), np.int64)
        _move_slots(full, slots)
        index, count = _intern(*spans, slots, codes, kept, offsets, index, count)
    return codes, pack_strings(kept[: offsets[count]].copy(), offsets[: count + 1].copy())


def intern(strings: pa.Array | pa.ChunkedArray) -> tuple[Vector, pa.Array]:
    data, offsets = unpack_strings(strings)
    return intern_spans(data, offsets[:-1], offsets[1:])
