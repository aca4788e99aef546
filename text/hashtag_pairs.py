"""In how many tweets each two hashtags occur together.

Gives   (src, dst, weight) in code-point order, each pair once with the lower first.
Method  The hashtags are cut into alphabetical ranges. Each range gets the tweets that use one of
        its own, and multiplies their sparse tweet-by-hashtag matrix by itself.
Cost    Memory follows the hashtags used and the distinct pairs, not each tweet's own pairs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from scipy import sparse

from tweetgraph.errors import InputError
from tweetgraph.kernels.compiled import Vector
from tweetgraph.text.pairs import Counted
from tweetgraph.text.tally import range_bounds, ranges_of
from tweetgraph.workers.parts import Parts, Workers

MAX_HASHTAGS = 2_000  # in one tweet, whose pairs are the square of that
_PAIRS_PER_RANGE = 1_000_000
_MAX_RANGES = 1_000


class Uses(NamedTuple):
    """Tweet tweets[i] has the hashtag tags[codes[i]]."""

    tags: pa.Array
    tweets: Vector
    codes: Vector

    @classmethod
    def of(cls, tags: pa.Array, tweets: Vector, codes: Vector) -> Uses:
        sizes = np.bincount(tweets, minlength=1)
        if (most := sizes.max()) > MAX_HASHTAGS:
            raise InputError(f"A tweet has {most:,} hashtags; the limit is {MAX_HASHTAGS:,}.")
        return cls(tags, tweets.astype(np.int32), codes).where(sizes[tweets] > 1)

    def where(self, is_kept: Vector) -> Uses:
        codes = self.codes[is_kept]
        is_used = np.bincount(codes, minlength=len(self.tags)) > 0
        renumbered = (np.cumsum(is_used) - 1).astype(np.int32)
        return Uses(self.tags.filter(is_used), self.tweets[is_kept], renumbered[codes])


def hashtag_pairs(workers: Workers, uses: Parts[Uses]) -> Parts[pa.Table]:
    def measure(some: Uses) -> tuple[int, int]:
        return len(some.codes), int(np.square(np.bincount(some.tweets)).sum()) // 2

    total, pairs = map(sum, zip((0, 0), *uses.map(measure).collect(), strict=True))
    count = min(_MAX_RANGES, pairs // _PAIRS_PER_RANGE + 1)
    bounds = range_bounds(uses, lambda some, step: some.tags.take(some.codes[::step]), total, count)

    def routed(some: Uses) -> Iterator[tuple[int, tuple[int, Uses]]]:
        homes = ranges_of(some.tags, bounds)[some.codes]
        for number in np.unique(homes).tolist():
            is_wanted = np.zeros(some.tweets.max() + 1, bool)
            is_wanted[some.tweets[homes == number]] = True
            yield number, (number, some.where(is_wanted[some.tweets] & (homes >= number)))

    def paired(received: list[tuple[int, Uses]]) -> Counted:
        if not received:
            return Counted(bounds[:0], bounds[:0], *np.zeros((3, 0), np.int32))
        return _pair_up([share for _, share in received], bounds, received[0][0])

    return uses.flat_map(routed).shuffle(count).map(paired).keep().map(Counted.table)


def _pair_up(shares: list[Uses], bounds: pa.Array, number: int) -> Counted:
    tags = pc.unique(pa.concat_arrays([share.tags for share in shares])).sort()
    codes = pc.index_in(pa.chunked_array([share.tags for share in shares]), tags).to_numpy()
    blocks, first = [], 0
    for share in shares:
        places = share.tweets, codes[first:][share.codes]
        shape = share.tweets.max() + 1, len(tags)
        blocks.append(sparse.csr_array((np.ones(len(share.codes), np.int64), places), shape=shape))
        first += len(share.tags)
    uses = sparse.vstack(blocks, format="csr")
    own = int(np.count_nonzero(ranges_of(tags, bounds) == number))  # they sort first
    together = sparse.triu(uses[:, :own].T @ uses, k=1, format="csr").sorted_indices().tocoo()
    return Counted(tags, tags, together.row, together.col, together.data)
