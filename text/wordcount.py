"""Word counts.

Gives   (word, count) in code-point order, for words, hashtags, mentions or links.
Method  Each chunk counts its own words; the counts merge by a shuffle over alphabetical ranges.
Cost    One pass over the text. Only each chunk's distinct words are shuffled.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import require_choice
from tweetgraph.result import Result, aggregate
from tweetgraph.text.entities import entities_in, lowercased
from tweetgraph.text.tally import Tally, add_by_code, merge
from tweetgraph.text.tweets import Tweets
from tweetgraph.text.words import words_of

KINDS = ("words", "hashtags", "mentions", "urls")


def wordcount(tweets: Tweets, kind: str = "words", *, lowercase: bool = False) -> Result:
    require_choice("--kind", kind, KINDS)

    def counted(table: pa.Table) -> tuple[int, Tally]:
        keys, codes, _ = words_of(table["text"])
        counts = add_by_code(codes, np.zeros(0, np.int64), len(keys))
        if kind != "words":
            found = entities_in(keys, kind)
            keys, counts = found.flatten(), counts[pc.list_parent_indices(found).to_numpy()]
        return len(table), Tally(lowercased(keys) if lowercase else keys, counts)

    digests = tweets.digest(counted)
    merged = merge(tweets.workers, digests.map(lambda item: item[1][1]))
    tables = merged.map(lambda tally: pa.table({"word": tally.keys, "count": tally.counts}))
    totals = aggregate(tables, words=("count", "sum"), distinct=("word", "count"))
    count = sum(digests.map(lambda item: item[1][0]).collect())
    totals = {"tweets": count, **{name: value or 0 for name, value in totals.items()}}
    return Result(tables, totals, [("count", "descending"), ("word", "ascending")])
