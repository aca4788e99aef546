"""The running median of the number of distinct words per tweet.

Gives   (tweet, unique_words, median), exact after every tweet.
Method  A histogram of the counts so far, and a finger on its middle. The histograms of the
        chunks before a chunk add up to its starting state, so all chunks run in parallel.
Cost    Linear: the finger moves past at most one tweet at each step.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.job import job
from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.output import StreamedOutput
from tweetgraph.result import Result, Totals
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.tweets import Tweets, in_order
from tweetgraph.text.words import words_of
from tweetgraph.workers.parts import Key


class History:
    """All that the median needs to know of the tweets so far: how many had each count."""

    def __init__(self, tweets_by_count: dict[int, int] | None = None) -> None:
        self.tweets_by_count = tweets_by_count or {}

    @classmethod
    def of(cls, counts: Vector) -> History:
        histogram = np.bincount(counts)
        return cls({int(count): int(histogram[count]) for count in np.flatnonzero(histogram)})

    def __add__(self, other: History) -> History:
        mine, theirs = self.tweets_by_count, other.tweets_by_count
        return History(
            {count: mine.get(count, 0) + theirs.get(count, 0) for count in mine | theirs}
        )

    def __len__(self) -> int:
        return sum(self.tweets_by_count.values())

    @property
    def totals(self) -> Totals:
        if not self.tweets_by_count:
            return {"tweets": 0, "median": None}
        last = min(self.tweets_by_count)  # any will do: the median does not depend on the order
        final = (self + History({last: -1})).rows(np.array([last]))
        return {"tweets": len(self), "median": final["median"][0].as_py()}

    def rows(self, counts: Vector) -> pa.Table:
        """The result rows of the tweets that come next."""
        # The finger walks over the counts that occur, not over the gaps between them.
        levels = np.array(sorted((self + History.of(counts)).tweets_by_count), np.int64)
        histogram = np.array([self.tweets_by_count.get(n, 0) for n in levels.tolist()], np.int64)
        return pa.table(
            {
                "tweet": np.arange(len(counts)) + len(self) + 1,
                "unique_words": counts.astype(np.int64),
                "median": _running_medians(levels, histogram, np.searchsorted(levels, counts)),
            }
        )


@job(TweetOptions, "tweet unique_words median", output=StreamedOutput)
def median(tweets: Tweets, options: TweetOptions) -> Result:
    """The exact median of distinct words per tweet, after every tweet."""
    return medians_after(History(), tweets)[0]


def medians_after(before: History, tweets: Tweets) -> tuple[Result, History]:
    """The rows, and the history after them."""
    digests, keys = in_order(tweets, distinct_words)
    history, starts = before, {}
    for key, own in zip(keys, digests.map(lambda item: History.of(item[1])).collect(), strict=True):
        starts[key], history = history, history + own

    def rows(item: tuple[Key, Vector]) -> pa.Table:
        return starts[item[0]].rows(item[1])

    ranking = [("tweet", "descending")]
    return Result(digests.map(rows), history.totals, ranking, plain=plain_medians), history


def plain_medians(rows: pa.Table) -> pa.Table:
    """With two decimals. A median of whole numbers is whole or a half."""
    doubled = (2 * rows["median"].to_numpy()).astype(np.int64)
    whole = pa.array(doubled // 2).cast(pa.string())
    text = pc.binary_join_element_wise(whole, pc.if_else(doubled % 2 == 1, "50", "00"), ".")
    return pa.table({"median": text})


def distinct_words(tweets: pa.Table) -> Vector:
    vocabulary, codes, starts = words_of(tweets["text"])
    return _count_distinct(codes, starts, len(vocabulary))


@kernel
def _count_distinct(codes: Vector, starts: Vector, vocabulary_size: int) -> Vector:
    last_seen_in = np.full(vocabulary_size, -1, np.int32)
    counts = np.zeros(len(starts) - 1, np.int32)
    for tweet in range(len(counts)):
        for code in codes[starts[tweet] : starts[tweet + 1]]:
            counts[tweet] += last_seen_in[code] != tweet
            last_seen_in[code] = tweet
    return counts


@kernel
def _running_medians(levels: Vector, histogram: Vector, arrivals: Vector) -> Vector:
    medians = np.empty(len(arrivals))
    total = finger = below = 0  # `below` tweets are at levels under the finger
    for count in histogram:
        total += count
    for position, level in enumerate(arrivals):
        histogram[level] += 1
        total += 1
        below += level < finger
        lower_middle = (total - 1) // 2
        while below > lower_middle:
            finger -= 1
            below -= histogram[finger]
        while below + histogram[finger] <= lower_middle:
            below += histogram[finger]
            finger += 1
        upper = finger
        if below + histogram[finger] <= total // 2:
            upper += 1
            while not histogram[upper]:
                upper += 1
        medians[position] = (levels[finger] + levels[upper]) / 2
    return medians
