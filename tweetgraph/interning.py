"""Number distinct strings in order of first appearance, for words and for text ids.

Arrow's dictionary_encode gives the same answer, but it takes about twice as long and needs each
word copied out of its tweet first.
"""

import secrets

import numpy as np
import pyarrow as pa

from tweetgraph.compiled import Vector, kernel, pack_strings, unpack_strings

_MIX = np.uint64(0x9E3779B97F4A7C15)


def new_seed() -> int:
    """Seeds are random so that no input can make every string collide. No result shows them."""
    return secrets.randbits(62)


@kernel
def fingerprints(data: Vector, starts: Vector, ends: Vector, seed: int) -> Vector:
    prints = np.empty(len(starts), np.uint64)
    for index in range(len(starts)):
        state = np.uint64(seed)
        for byte in data[starts[index] : ends[index]]:
            state = (state ^ (state >> np.uint64(29)) ^ np.uint64(byte + 1)) * _MIX
        prints[index] = state
    return prints


@kernel
def _intern(
    data: Vector, starts: Vector, ends: Vector, prints: Vector
) -> tuple[Vector, Vector, Vector]:
    codes = np.empty(len(starts), np.int32)
    kept = np.empty(len(data), np.uint8)
    offsets = np.empty(len(starts) + 1, np.int64)
    offsets[0] = count = 0
    # A slot holds the top half of a fingerprint above a code + 1, so the table can grow
    # without hashing again, and most probes never touch the strings.
    bits = 12
    slots = np.zeros(1 << bits, np.int64)
    for index in range(len(starts)):
        start, size = starts[index], ends[index] - starts[index]
        tag = np.int64(prints[index] >> np.uint64(33))
        slot = tag >> (31 - bits)
        while slots[slot]:
            code = (slots[slot] & 0xFFFFFFFF) - 1
            if slots[slot] >> 32 == tag and offsets[code + 1] - offsets[code] == size:
                difference = 0
                for step in range(size):
                    difference |= kept[np.uint64(offsets[code] + step)] ^ data[np.uint64(start + step)]
                if not difference:
                    break
            slot = (slot + 1) & ((1 << bits) - 1)
        else:
            code = count
            for step in range(size):
                kept[offsets[code] + step] = data[start + step]
            offsets[code + 1] = offsets[code] + size
            count += 1
            slots[slot] = tag << 32 | count
            if 2 * count > len(slots):
                bits += 1
                slots = _regrow(slots, bits)
        codes[index] = code
    return codes, kept[: offsets[count]].copy(), offsets[: count + 1].copy()


@kernel
def _regrow(slots: Vector, bits: int) -> Vector:
    grown = np.zeros(1 << bits, np.int64)
    for entry in slots:
        if entry:
            slot = entry >> (63 - bits)
            while grown[slot]:
                slot = (slot + 1) & (len(grown) - 1)
            grown[slot] = entry
    return grown


def intern_spans(data: Vector, starts: Vector, ends: Vector) -> tuple[Vector, pa.Array]:
    """Return a code for each span of `data`, and the distinct strings that the codes index."""
    prints = fingerprints(data, starts, ends, new_seed())
    codes, kept, offsets = _intern(data, starts, ends, prints)
    return codes, pack_strings(kept, offsets)


def intern(strings: pa.Array | pa.ChunkedArray) -> tuple[Vector, pa.Array]:
    data, offsets = unpack_strings(strings)
    return intern_spans(data, offsets[:-1], offsets[1:])
