"""Activity over time.

Gives   (period, tweets, authors, retweets) for every period from the first to the last.
        `tweets` includes the retweets, and `authors` counts each once a period.
Method  Each chunk counts its own periods. Only distinct pairs of a period and an author are
        shuffled.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pyarrow as pa

from tweetgraph.job import job
from tweetgraph.kernels.hashing import table_by_hash
from tweetgraph.options import Option
from tweetgraph.result import Result
from tweetgraph.sources.cells import mask
from tweetgraph.text.periods import Period, every_period, period_names, period_numbers
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.tweets import Tweets
from tweetgraph.text.users import handles, retweeted

_PAIRS_PER_RANGE = 1 << 19
_COUNTS = pa.schema(dict.fromkeys(["period", "tweets", "authors", "retweets"], pa.int64()))


@dataclass(frozen=True, kw_only=True)
class TimelineOptions(TweetOptions):
    by: Annotated[Period, Option("The length of a period.")] = "day"


@job(TimelineOptions, "period tweets authors retweets")
def timeline(tweets: Tweets, options: TimelineOptions) -> Result:
    """How many tweets, authors and retweets each period had."""
    period = options.by

    def counted(posts: pa.Table) -> tuple[pa.Table, pa.Table]:
        numbers = period_numbers(posts["time"], period)
        pairs = pa.table({"period": numbers, "author": handles(posts["author"])}).drop_null()
        counts = _counts(numbers, tweets=1, retweets=mask(retweeted(posts).is_valid()))
        return counts, _distinct([pairs])

    found = tweets.digest(counted, ("author", "retweet_of", "time"), by_time=True)
    counts = found.map(lambda item: (item[1][0], len(item[1][1]))).collect()
    ranges = sum(size for _, size in counts) // _PAIRS_PER_RANGE + 1
    shares = found.flat_map(lambda item: table_by_hash(item[1][1], "author", ranges)).shuffle(
        ranges
    )
    authors = shares.flat_map(
        lambda some: [_counts(_distinct(some)["period"].to_numpy(), authors=1)] if some else []
    )
    rows = pa.concat_tables(
        [_COUNTS.empty_table(), *(own for own, _ in counts), *authors.collect()]
    )
    numbers = every_period(listed := rows["period"].to_numpy(), period)
    places = np.searchsorted(numbers, listed)
    sums = {
        name: np.bincount(places, rows[name].to_numpy(), len(numbers)).astype(np.int64)
        for name in _COUNTS.names[1:]
    }
    table = pa.table({"period": period_names(numbers, period), **sums})
    totals = {"tweets": int(sums["tweets"].sum()), "periods": len(numbers)}
    ranking = [("tweets", "descending"), ("period", "ascending")]
    return Result(tweets.session.threads.spread([table]), {**totals}, ranking)


def _distinct(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables).group_by(["period", "author"], use_threads=False).aggregate([])


def _counts(numbers: np.ndarray, **amounts: int | np.ndarray) -> pa.Table:
    """A row for each period that occurs, with the sums of its amounts."""
    periods, places = np.unique(numbers, return_inverse=True)
    sums = (
        np.bincount(places, np.broadcast_to(amounts.get(name, 0), len(places)), len(periods))
        for name in _COUNTS.names[1:]
    )
    return pa.table([periods, *(each.astype(np.int64) for each in sums)], schema=_COUNTS)
