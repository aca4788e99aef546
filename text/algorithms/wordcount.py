"""Word counts.

Gives   (word, count) in code-point order, for words, terms, hashtags, mentions or links.
        Counted by period or author, that comes first.
Method  Each chunk counts its own words; the counts merge by a shuffle over alphabetical ranges.
        On threads a vocabulary serves many chunks, whose counts are added up by code first.
Cost    One pass over the text. Only distinct words are shuffled.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.job import job
from tweetgraph.kernels.compiled import Vector, kernel, take_strings
from tweetgraph.kernels.interning import intern
from tweetgraph.options import Option
from tweetgraph.output import ShardedOutput
from tweetgraph.result import Result, aggregate
from tweetgraph.text.counting import CountOptions, Finder, by_group
from tweetgraph.text.entities import lowercased
from tweetgraph.text.periods import Period, period_names, period_numbers
from tweetgraph.text.read.records import glued, without
from tweetgraph.text.tally import Tally, merge
from tweetgraph.text.tweets import Tweets
from tweetgraph.text.users import handles
from tweetgraph.workers.parts import Parts, Workers

_BETWEEN = "\0"  # sorts before anything, so the keys are in the order of their groups


class _Counts(NamedTuple):
    """keys[codes[i]] occurs counts[i] times in one chunk."""

    tweets: int
    keys: pa.Array
    codes: Vector
    counts: Vector
    family: object
    """The same for chunks whose keys are the starts of one list."""


@dataclass(frozen=True, kw_only=True)
class WordCountOptions(CountOptions):
    lowercase: Annotated[bool, Option("Count Tea and tea as one.")] = False
    by: Annotated[
        Literal["hour", "day", "week", "month", "author"] | None, Option("Count for each of these.")
    ] = None


@job(WordCountOptions, "word count", output=ShardedOutput)
def wordcount(tweets: Tweets, options: WordCountOptions) -> Result:
    """How often each word, term, hashtag, mention or link occurs."""
    group = options.by and ("author" if options.by == "author" else "period")

    def as_table(tally: Tally) -> pa.Table:
        if not group:
            return pa.table({"word": tally.keys, "count": tally.counts})
        halves = pc.split_pattern(tally.keys, _BETWEEN, max_splits=1)
        groups, words = (pc.list_element(halves, at) for at in (0, 1))
        return pa.table({group: without(groups, ""), "word": words, "count": tally.counts})

    count, tallies = _tallies(tweets, options)
    tables = merge(tweets.workers, tallies).map(as_table)
    totals = aggregate(tables, words=("count", "sum"), distinct=("word", "count"))
    totals = {"tweets": count, **{name: value or 0 for name, value in totals.items()}}
    columns = (group, "word", "count") if group else ("word", "count")
    ranking = [("count", "descending"), *((name, "ascending") for name in columns[:-1])]
    return Result(tables, totals, ranking, columns=columns)


def _groups(posts: pa.Table, by: Period | Literal["author"]) -> tuple[Vector, pa.Array]:
    """The number of each post's group, and the groups' names."""
    if by == "author":
        return intern(pc.replace_substring(handles(posts["author"]).fill_null(""), _BETWEEN, ""))
    periods, numbers = np.unique(period_numbers(posts["time"], by), return_inverse=True)
    return numbers, period_names(periods, by)


def _tallies(tweets: Tweets, options: WordCountOptions) -> tuple[int, Parts[Tally]]:
    """With the number of tweets."""
    find, by, lowercase = Finder(options), options.by, options.lowercase
    own = ["author" if by == "author" else "time"] if by else []
    for column in own:
        tweets.require(column)

    def counted(posts: pa.Table) -> _Counts:
        found, family = find(posts, with_owners=bool(by))
        if not by:
            occurring = _occurrences(found.codes, len(found.entities))
            return _Counts(len(posts), found.entities, *occurring, family)
        numbers, names = _groups(posts, by)
        groups, words, counts = by_group(found, numbers)
        keys = glued(
            take_strings(names, groups), _BETWEEN, lowercased(words) if lowercase else words
        )
        return _Counts(len(posts), keys, np.arange(len(keys)), counts, object())

    def tally(family: list[_Counts]) -> Tally:
        keys = max((chunk.keys for chunk in family), key=len)
        counts = np.zeros(len(keys), np.int64)
        for chunk in family:
            counts[chunk.codes] += chunk.counts
        if not counts.all():
            keys, counts = keys.filter(counts > 0), counts[counts > 0]
        return Tally(lowercased(keys) if lowercase and not by else keys, counts)

    columns = tuple(dict.fromkeys([*find.columns, *own]))
    chunks = tweets.digest(counted, columns, by_time=own == ["time"]).map(lambda item: item[1])
    count = sum(chunks.map(lambda chunk: chunk.tweets).collect())
    return count, _families(tweets.workers, chunks).map(tally).keep()


def _families(workers: Workers, chunks: Parts[_Counts]) -> Parts[list[_Counts]]:
    if not workers.share_memory:
        return chunks.map(lambda chunk: [chunk])
    families = defaultdict(list)
    for chunk in chunks.collect():
        families[chunk.family].append(chunk)
    return workers.spread(list(families.values()))


def _occurrences(codes: Vector, size: int) -> tuple[Vector, Vector]:
    """The codes that occur, and how often each does."""
    _count(codes, counts := np.zeros(size, np.int32))
    found = np.flatnonzero(counts != 0).astype(np.int32)
    return found, counts[found]


@kernel
def _count(codes: Vector, counts: Vector) -> None:
    for code in codes:
        counts[np.uint32(code)] += 1
