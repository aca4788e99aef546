"""Tweets as an edge list that the graph jobs read as it is.

Gives   (src, dst, weight): in how many tweets src mentions, retweets, replies to or quotes dst,
        or two hashtags occur together (each pair once, the lower first). All in lower case.
        With `all`, a tweet counts once for each user that it does any of the four to.
Method  Where the source does not say, `RT @name` opens a retweet and `@name` a reply. A retweet
        gives only its retweet edge: its text is someone else's.
Limits  One person is one node, so ids or display names that would meet handles are refused.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.job import job
from tweetgraph.kernels.compiled import (
    Vector,
    holding_any,
    joined,
    take_strings,
)
from tweetgraph.kernels.hashing import table_by_hash
from tweetgraph.kernels.interning import intern
from tweetgraph.options import Option
from tweetgraph.result import Result, aggregate
from tweetgraph.sources.cells import mask
from tweetgraph.text.entities import Found
from tweetgraph.text.hashtag_pairs import Uses, hashtag_pairs
from tweetgraph.text.lists import has_dotted_handle, hashtags_of, mentions_of, merged
from tweetgraph.text.pairs import Pairs, merge_pairs
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.read.origin import NO_REPLY
from tweetgraph.text.read.records import either, where, without
from tweetgraph.text.references import directory, is_reference, resolve
from tweetgraph.text.tweets import Tweets
from tweetgraph.text.users import handles, opening_handle, retweeted
from tweetgraph.workers.parts import Key, Parts

_TARGETS = {"retweets": "retweet_of", "replies": "reply_to", "quotes": "quote_of"}
_TIES_PER_RANGE = 1 << 20
_RARE = 20  # fewer than one edge in this many may be an oddity, such as a handle of digits


class _Ties(NamedTuple):
    pairs: Pairs
    unnamed: pa.Table
    """(src, post, reference), whose dst only another post can name."""
    beside: pa.Table
    """(src, post, user) for the other ties of those posts, which may prove to be the same."""
    directory: pa.Table | None
    counts: Counter[str]


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(TweetOptions):
    kind: Annotated[
        Literal["mentions", "retweets", "replies", "quotes", "hashtags", "all"],
        Option("What an edge is."),
    ] = "mentions"


@job(NetworkOptions, "src dst weight")
def network(tweets: Tweets, options: NetworkOptions) -> Result:
    """Turn tweets into an edge list for the graph jobs."""
    kind = options.kind
    if kind == "hashtags":
        uses = tweets.digest(_hashtag_uses, ("author", "retweet_of"))
        return _as_result(hashtag_pairs(tweets.workers, uses.map(lambda item: item[1])))
    tweets.require("author")
    kinds: list[str] = ["mentions", *_TARGETS] if kind == "all" else [kind]
    own = ["mentions"] if {"mentions", "replies"} & set(kinds) else []
    own += [name for each in kinds if each in _TARGETS for name in (_TARGETS[each], "key")]
    columns = tuple(dict.fromkeys(("author", "retweet_of", *own)))
    ties = tweets.digest(lambda posts: _ties(posts, kinds), columns).map(_with_own_post_numbers)
    counts = sum(ties.map(lambda some: some.counts).collect(), Counter())
    _require_one_kind_of_user(counts, tweets.author_columns)

    pairs = ties.map(lambda some: some.pairs)
    if counts["unnamed"]:
        known = ties.flat_map(lambda some: [] if some.directory is None else [some.directory])
        named = resolve(tweets.workers, ties.map(lambda some: some.unnamed), known)
        counts["unnamed"] = sum(named.map(lambda table: table["user"].null_count).collect())
        pairs = pairs.union(_once_a_post(named, ties.map(lambda some: some.beside)).keep())
    result = _as_result(merge_pairs(tweets.workers, pairs))
    if counts["anonymous"] and not result.totals["edges"] and not counts["authored"]:
        raise InputError("The tweets name no authors. Give their column with --author-column.")
    for name, lack in (("anonymous", "author"), ("unnamed", "target")):
        if counts[name]:
            result.totals[f"left_out_for_lack_of_{lack}"] = counts[name]
    return result


def _with_own_post_numbers(item: tuple[Key, _Ties]) -> _Ties:
    """A chunk numbers its posts from 0."""

    def renumbered(table: pa.Table) -> pa.Table:
        return table.set_column(1, "post", pc.add(table["post"], hash(item[0]) >> 1))

    return item[1]._replace(unnamed=renumbered(item[1].unnamed), beside=renumbered(item[1].beside))


def _once_a_post(named: Parts[pa.Table], beside: Parts[pa.Table]) -> Parts[Pairs]:
    def found(table: pa.Table) -> pa.Table:
        return (
            table.select(["src", "post"]).append_column("user", handles(table["user"])).drop_null()
        )

    def distinct(shares: list[pa.Table]) -> Iterator[Pairs]:
        if shares:
            ties = pa.concat_tables(shares).group_by(shares[0].column_names).aggregate([])
            yield Pairs.of(ties["src"], ties["user"])

    ties = named.map(found).union(beside)
    count = sum(ties.map(len).collect()) // _TIES_PER_RANGE + 1
    return (
        ties.flat_map(lambda t: table_by_hash(t, "post", count)).shuffle(count).flat_map(distinct)
    )


def _as_result(tables: Parts[pa.Table]) -> Result:
    totals = aggregate(tables, edges=("weight", "count"), total_weight=("weight", "sum"))
    ranking = [("weight", "descending"), ("src", "ascending"), ("dst", "ascending")]
    return Result(tables, {name: value or 0 for name, value in totals.items()}, ranking)


def _addressed(posts: pa.Table) -> pa.Array:
    """The handle that opens a text. Off Twitter, a source that lists mentions marks replies too."""
    opening, listed = opening_handle(posts, "", "@＠".encode()), joined(posts["mentions"])
    if listed.null_count == len(listed):
        return opening
    is_listed = pc.greater(pc.list_value_length(listed), 0)
    first = listed.values.take(where(is_listed, listed.offsets[:-1]))
    is_twitter = mask(pc.equal(first, opening)) & ~has_dotted_handle(posts["author"])
    return where(pa.array(is_twitter | mask(listed.is_null())), opening)


def _once_each(found: Found) -> Found:
    """Once for each post."""
    codes, names = intern(found.entities)
    uses = found.owners.astype(np.int64) << 32 | codes[found.codes]
    uses.sort()
    uses = uses[np.diff(uses, prepend=-1) != 0]
    return Found(names, (uses & 0xFFFFFFFF).astype(np.int32), uses >> 32)


def _in_originals(found: Found, is_original: Vector) -> Found:
    """In lower case."""
    is_kept = is_original[found.owners]
    return Found(handles(found.entities).fill_null(""), found.codes[is_kept], found.owners[is_kept])


def _hashtag_uses(posts: pa.Table) -> Uses:
    is_original = mask(retweeted(posts).is_null())
    tags, codes, owners = _once_each(_in_originals(hashtags_of(posts), is_original))
    return Uses.of(tags, owners, codes)


def _targets(posts: pa.Table, kind: str, sources: pa.Array) -> Found:
    """`sources` has whom each post retweets."""
    is_original = mask(sources.is_null())
    if kind == "mentions":
        return _in_originals(mentions_of(posts), is_original)
    stated = sources if kind == "retweets" else joined(posts[_TARGETS[kind]])
    if kind == "replies":
        stated = without(either(stated, _addressed(posts)), NO_REPLY)
    stated = pc.if_else(is_reference(stated), stated, handles(stated))
    owners = np.flatnonzero(mask(stated.is_valid()) & (is_original | (kind == "retweets")))
    return Found(stated.take(owners), np.arange(len(owners), dtype=np.int32), owners)


def _ties(posts: pa.Table, kinds: list[str]) -> _Ties:
    sources, authors = retweeted(posts), handles(posts["author"])
    found = reduce(merged, (_targets(posts, kind, sources) for kind in kinds))
    targets, codes, owners = _once_each(found) if "mentions" in kinds else found

    has_author = mask(authors.is_valid())[owners]
    is_unnamed = mask(is_reference(targets))[codes]
    is_named, is_open = has_author & ~is_unnamed, has_author & is_unnamed
    counts = _kinds_of_user(authors, owners[is_named], targets, codes[is_named])
    counts.update(
        anonymous=int((~has_author).sum()),
        authored=len(authors) - authors.null_count,
        unnamed=int(is_open.sum()),
    )

    def listed(is_chosen: Vector, name: str) -> pa.Table:
        own = owners[is_chosen].astype(np.int64)
        return pa.table(
            {"src": authors.take(own), "post": own, name: targets.take(codes[is_chosen])}
        )

    is_waiting = is_named & np.isin(owners, owners[is_open])
    is_edge = is_named & ~is_waiting
    return _Ties(
        Pairs(take_strings(authors, owners[is_edge]), take_strings(targets, codes[is_edge])),
        listed(is_open, "reference"),
        listed(is_waiting, "user"),
        directory(posts) if "key" in posts.column_names else None,
        counts,
    )


def _kinds_of_user(
    authors: pa.Array, owners: Vector, targets: pa.Array, codes: Vector
) -> Counter[str]:
    def is_id(users: pa.Array) -> Vector:
        return mask(pc.ascii_is_decimal(users)) | mask(pc.starts_with(users, "did:"))

    def is_name(users: pa.Array) -> Vector:
        return holding_any(users, b" ")

    from_id, to_id = is_id(authors)[owners], is_id(targets)[codes]
    return Counter(
        edges=len(owners),
        id_to_handle=int((from_id & ~to_id).sum()),
        handle_to_id=int((~from_id & to_id).sum()),
        id_to_id=int((from_id & to_id).sum()),
        name_to_handle=int((is_name(authors)[owners] & ~is_name(targets)[codes]).sum()),
        names=int(is_name(targets)[codes].sum()),
    )


def _require_one_kind_of_user(counts: Counter[str], columns: list[str]) -> None:
    def is_common(count: int) -> bool:
        return count * _RARE > counts["edges"]

    ids = counts["id_to_id"]
    if is_common(counts["id_to_handle"]):
        fault = "holds ids, while the users that the tweets name are handles"
    elif is_common(counts["name_to_handle"]) and not counts["names"]:
        fault = "holds display names, while the users that the tweets name are handles"
    elif 2 * counts["handle_to_id"] > counts["edges"] > _RARE:
        fault = "holds handles, while the users that the tweets name are ids"
    elif is_common(ids) and is_common(counts["edges"] - ids):
        fault = "holds ids for some tweets and handles for others"
    else:
        return
    raise InputError(
        f"The column {' or '.join(columns)} {fault}, so one person would be two users. "
        "Give a column of handles with --author-column, or collect the tweets with their users."
    )
