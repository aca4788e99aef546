"""The terms that mark each group of authors out from the others.

Method  The log of the odds of a term in a group over its odds in the other groups, divided by
        its standard error. Both odds first get 500 terms drawn like those of all the groups, so
        that a rare term is not telling by chance.
Cost    The counts are shuffled by term, so no process holds them all.
Source  Monroe, Colaresi and Quinn, "Fightin' Words", 2008.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import Vector, joined
from tweetgraph.kernels.hashing import table_by_hash
from tweetgraph.kernels.interning import intern
from tweetgraph.text.counting import CountOptions, Finder, by_group
from tweetgraph.text.entities import lowercased
from tweetgraph.text.tweets import Tweets
from tweetgraph.text.users import Groups

PRIOR_TERMS = 500
_ROWS_PER_RANGE = 1 << 20
_SCHEMA = pa.schema(
    {"group": pa.int64(), "term": pa.large_string(), "count": pa.int64(), "score": pa.float64()}
)


def telling_terms(tweets: Tweets, groups: Groups, options: CountOptions, most: int) -> pa.Table:
    """(group, term, count, score): up to `most` for each group, best first."""
    find, size = Finder(options), groups.size
    is_folded = options.kind in ("hashtags", "mentions")
    shared = tweets.share(groups)

    def counted(posts: pa.Table) -> pa.Table:
        own = shared.value.of(posts["author"])
        posts = posts if (own >= 0).all() else posts.filter(own >= 0)
        numbers, terms, counts = by_group(find(posts)[0], own[own >= 0])
        terms = lowercased(terms) if is_folded else terms
        return pa.table({"group": numbers, "term": terms, "count": counts})

    def sizes_of(table: pa.Table) -> tuple[int, pa.Table]:
        return len(table), table.group_by("group", use_threads=False).aggregate([("count", "sum")])

    kept = tweets.digest(counted, tuple({"author": None} | dict.fromkeys(find.columns)))
    tables, totals, rows = kept.map(lambda item: item[1]), np.zeros(size), 0
    for length, sums in tables.map(sizes_of).stream():
        totals[sums["group"].to_numpy()] += sums["count_sum"].to_numpy()
        rows += length
    ranges = rows // _ROWS_PER_RANGE + 1
    shares = tables.flat_map(lambda table: table_by_hash(table, "term", ranges)).shuffle(ranges)
    best = shares.flat_map(lambda some: [_best(_scored(some, totals), most)] if some else [])
    return _best(pa.concat_tables([_SCHEMA.empty_table(), *best.stream()]), most)


def _scored(shares: list[pa.Table], totals: Vector) -> pa.Table:
    """From all the counts of some terms, those of which a group has more than its share."""
    table = pa.concat_tables(shares)
    codes, terms = intern(joined(table["term"]))
    pairs, places = np.unique(table["group"].to_numpy() << 32 | codes, return_inverse=True)
    own, group, code = (
        np.bincount(places, table["count"].to_numpy()),
        pairs >> 32,
        pairs & 2**32 - 1,
    )
    everywhere = np.bincount(code, own)[code]
    prior = PRIOR_TERMS * everywhere / totals.sum()
    here, elsewhere = own + prior, everywhere - own + prior
    with np.errstate(divide="ignore", invalid="ignore"):  # a lone term has no odds
        odds = here / (totals[group] + PRIOR_TERMS - here)
        other_odds = elsewhere / (totals.sum() - totals[group] + PRIOR_TERMS - elsewhere)
        score = np.log(odds / other_odds) / np.sqrt(1 / here + 1 / elsewhere)
    rows = np.flatnonzero(np.isfinite(score) & (score > 1e-9))
    columns = [group[rows], terms.take(code[rows]), own[rows].astype(np.int64), score[rows]]
    return pa.table(columns, schema=_SCHEMA)


def _best(table: pa.Table, most: int) -> pa.Table:
    order = pc.sort_indices(
        table, [("group", "ascending"), ("score", "descending"), ("term", "ascending")]
    ).to_numpy()
    group = table["group"].to_numpy()[order]
    return table.take(order[np.arange(len(group)) - np.searchsorted(group, group) < most])
