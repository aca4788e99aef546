"""How one platform or exporter spells each column of the table of posts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.text.read.escapes import unescaped
from tweetgraph.text.read.records import TEXT, Items, Records, either, extracted, glued, where

type Column = pa.Array | None
"""None where the source has no such thing."""
USER_COLUMNS = ("author", "retweet_of", "reply_to", "quote_of")
LIST_COLUMNS = ("mentions", "urls", "short_urls")
REFERENCE = "\x01"
"""Starts a user who is known only as the author of the post with this `key`."""
NO_REPLY = "\x02"
"""In `reply_to`, where the source is sure of it though the text may open with a handle."""


@dataclass(frozen=True)
class Origin:
    """Each method takes all the records of a chunk, and gives a column."""

    name: ClassVar[str] = "tweets"
    stated: tuple[tuple[str, str], ...] = ()
    """Columns that are simply the field with this path, as the user or a known name has said."""

    @staticmethod
    def recognises(record: Mapping[str, Any]) -> bool:
        """A table is shown as a record of its columns' names."""
        return False

    def read(self, column: str, posts: Records) -> Column:
        if (path := dict(self.stated).get(column)) is None:
            found: Column = getattr(self, column)(posts)
            return found
        if column == "text":
            return written_text(posts, path)
        return posts.raw(path) if column == "time" else posts[path]

    def posts(self, records: Records) -> Items | None:
        """Where a record is a page of posts."""
        return None

    def left_out(self, r: Records) -> dict[str, pa.Array]:
        """The records that are not to be counted as posts, by the summary's name for them."""
        return {}

    def text(self, r: Records) -> Column:
        """Null for a record of another origin, and empty for a post with no text."""
        return None

    def id(self, r: Records) -> Column:
        return None

    def time(self, r: Records) -> Column:
        return None

    def lang(self, r: Records) -> Column:
        return None

    def author(self, r: Records) -> Column:
        return None

    def retweet_of(self, r: Records) -> Column:
        return None

    def reply_to(self, r: Records) -> Column:
        return None

    def quote_of(self, r: Records) -> Column:
        return None

    def key(self, r: Records) -> Column:
        """What other posts call this post or its author, where they give no handle."""
        return None

    def mentions(self, r: Records) -> Column:
        """A null list leaves them to be found in the text."""
        return None

    def urls(self, r: Records) -> Column:
        return None

    def short_urls(self, r: Records) -> Column:
        """The links in the text that `urls` stand for. With a null list they stand for all."""
        return None


def written_text(r: Records, *paths: str, has_escaped_breaks: bool = False) -> pa.Array:
    """The first of these fields, as its author wrote it. Parquet and DataFrames stay exact."""
    text = either(*(r.raw(path).cast(TEXT) for path in paths))
    return text if r.is_exact else unescaped(text, line_breaks=has_escaped_breaks)


def as_retweet(retweeted: pa.Array, original: pa.Array, otherwise: pa.Array) -> pa.Array:
    """`RT @name: text`, where both are known."""
    if retweeted.null_count == len(retweeted):
        return otherwise
    is_named = pc.invert(pc.starts_with(retweeted, REFERENCE))
    return either(glued("RT @", where(is_named, retweeted), ": ", original), otherwise)


def with_prefix(r: Records, retweeted: pa.Array, text: pa.Array) -> pa.Array:
    """For an exporter that gives a retweet its original's text. Typed tables stay exact."""
    if r.is_exact or retweeted.null_count == len(r):
        return text
    return as_retweet(where(pc.invert(pc.starts_with(text, "RT @")), retweeted), text, text)


def retweet_prefix(text: pa.Array) -> pa.Array:
    return extracted(text, r"^RT @(?P<it>\w+): ")


def replied_by_id(id_: pa.Array, author_id: pa.Array, text: pa.Array) -> pa.Array:
    """Twitter puts the handle first in a reply to someone else."""
    is_other = pc.and_(id_.is_valid(), pc.not_equal(id_, author_id).fill_null(True))
    return either(extracted(where(is_other, text), r"^@(?P<it>\w+)"), reference(id_))


def unless_first(r: Records, conversation: str, replied: pa.Array) -> pa.Array:
    """A tweet whose id is its conversation's is no reply."""
    is_first = pc.equal(r["id"], r[conversation])
    return either(replied, where(is_first, pa.repeat(pa.scalar(NO_REPLY, TEXT), len(r))))


def reference(key: pa.Array) -> pa.Array:
    return glued(REFERENCE, key)


def handle_in_link(link: pa.Array) -> pa.Array:
    return extracted(
        link, r"^https?://(?:\w+\.)?(?:twitter|x)\.com/(?P<it>\w{2,})/status(?:es)?/\d+/?(?:\?|$)"
    )
