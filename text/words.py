"""The one definition of a word: a run of characters between Unicode white space."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tweetgraph.compiled import Vector, joined, kernel, unpack_strings
from tweetgraph.interning import intern_spans

WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)
"""Unicode's White_Space property. Python's str.split also splits at U+001C to U+001F."""

_ENCODED = [character.encode() for character in WHITE_SPACE]
_WIDE_SPACES = np.array([int.from_bytes(code) for code in _ENCODED if len(code) > 1])
_WIDTH_BY_FIRST_BYTE = np.zeros(256, np.uint8)
_WIDTH_BY_FIRST_BYTE[[code[0] for code in _ENCODED]] = [len(code) for code in _ENCODED]


class Words(NamedTuple):
    """Tweet i has the words vocabulary[codes[starts[i] : starts[i + 1]]]."""

    vocabulary: pa.Array
    codes: Vector
    starts: Vector


def words_of(texts: pa.Array | pa.ChunkedArray) -> Words:
    data, offsets = unpack_strings(texts)
    edges = np.empty(offsets[-1] - offsets[0] + len(offsets) + 1, np.int64)
    tweet_starts = np.zeros(len(offsets), np.int64)
    _split(data, offsets, edges, tweet_starts)
    edges = edges[: 2 * tweet_starts[-1]]
    codes, vocabulary = intern_spans(data, edges[::2], edges[1::2])
    return Words(vocabulary, codes, tweet_starts)


def has_words(texts: pa.Array | pa.ChunkedArray) -> Vector:
    return _has_words(*unpack_strings(joined(texts).fill_null("")))


@kernel
def _space_at(data: Vector, at: int) -> int:
    """The bytes that the white space here takes, or 0. The data is valid UTF-8."""
    width = np.int64(_WIDTH_BY_FIRST_BYTE[data[np.uint64(at)]])
    if width > 1:
        code = 0
        for step in range(width):
            code = code << 8 | data[at + step]
        for space in _WIDE_SPACES:
            if code == space:
                return width  # type: ignore[return-value]
        return 0
    return width  # type: ignore[return-value]


@kernel
def _split(data: Vector, offsets: Vector, edges: Vector, tweet_starts: Vector) -> None:
    """Fill `edges` with the start and the end of each word in turn."""
    count = 0
    for tweet in range(len(offsets) - 1):
        wide_space_end = 0
        for at in range(offsets[tweet], offsets[tweet + 1]):
            width = _WIDTH_BY_FIRST_BYTE[data[np.uint64(at)]]
            if width > 1:
                wide_space_end = at + _space_at(data, at)
            is_in_word = (width != 1) & (at >= wide_space_end)
            # Written every time and kept only at a change, since a branch would often miss.
            edges[np.uint64(count)] = at
            count += (count & 1) ^ is_in_word
        edges[count] = offsets[tweet + 1]
        count += count & 1
        tweet_starts[tweet + 1] = count // 2


@kernel
def _has_words(data: Vector, offsets: Vector) -> Vector:
    found = np.zeros(len(offsets) - 1, np.bool_)
    for tweet in range(len(found)):
        at = offsets[tweet]
        while at < offsets[tweet + 1] and _space_at(data, at):
            at += _space_at(data, at)
        found[tweet] = at < offsets[tweet + 1]
    return found
