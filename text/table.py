"""The posts themselves, as read_tweets gives them."""

from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.job import job
from tweetgraph.kernels.codes import Places
from tweetgraph.kernels.compiled import joined
from tweetgraph.result import Result
from tweetgraph.text.lists import hashtags_of, mentions_of, urls_of
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.read.origin import NO_REPLY
from tweetgraph.text.read.posts import ALL_COLUMNS
from tweetgraph.text.read.records import TEXT, either, where, without
from tweetgraph.text.references import directory, is_reference, resolve
from tweetgraph.text.tweets import Tweets, in_order
from tweetgraph.text.words import has_words
from tweetgraph.workers.parts import Key

_TARGETS = ("retweet_of", "reply_to", "quote_of")
_COLUMNS = "tweet text author retweet_of reply_to id time lang quote_of mentions hashtags urls"


@job(TweetOptions, _COLUMNS)
def read_tweets(tweets: Tweets, options: TweetOptions) -> Result:
    """Numbered from 1. A post with no words is there if it is an edge, with a null text."""
    tables, keys = in_order(tweets, _with_words_or_edges, ALL_COLUMNS)
    sizes = tables.map(lambda item: len(item[1])).collect()
    before = dict(zip(keys, accumulate(sizes, initial=0), strict=False))

    def references(item: tuple[Key, pa.Table]) -> pa.Table:
        users = pa.concat_arrays([joined(item[1][name]) for name in _TARGETS])
        return pa.table({"reference": pc.unique(users.filter(is_reference(users)))})

    named = pa.schema({"reference": TEXT, "user": TEXT}).empty_table()
    if any(tables.map(references).map(len).collect()):
        known = tables.map(lambda item: directory(item[1]))
        named = pa.concat_tables(resolve(tweets.workers, tables.map(references), known).collect())
    shared = tweets.share((Places(named["reference"]), joined(named["user"])))

    def finished(item: tuple[Key, pa.Table]) -> pa.Table:
        key, posts = item
        columns = {name: joined(posts[name]) for name in posts.column_names}
        for name in _TARGETS:
            is_open = is_reference(users := columns[name])
            if is_open.true_count:
                places, names = shared.value
                found = names.take(places.of(users))
                columns[name] = either(where(pc.invert(is_open), users), found)
        tags = hashtags_of(posts)
        columns |= {
            "tweet": pa.array(np.arange(len(posts)) + before[key] + 1),
            # A line keeps its line end inside the readers.
            "text": where(has_words(posts["text"]), pc.utf8_rtrim(columns["text"], "\n")),
            "mentions": mentions_of(posts).lists(len(posts)),
            "hashtags": tags._replace(entities=pc.ascii_ltrim(tags.entities, "#")).lists(
                len(posts)
            ),
            "urls": urls_of(posts).lists(len(posts)),
        }
        return pa.table(columns)

    return Result(tables.map(finished), {"tweets": sum(sizes)})


def _with_words_or_edges(posts: pa.Table) -> pa.Table:
    replied = without(joined(posts["reply_to"]), NO_REPLY)
    posts = posts.drop_columns("reply_to").append_column("reply_to", replied)
    is_edge = np.logical_or.reduce([np.asarray(posts[name].is_valid()) for name in _TARGETS])
    return posts.filter(has_words(posts["text"]) | is_edge)
