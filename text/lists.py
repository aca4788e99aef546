"""A post's mentions, hashtags and links: as its source lists them, or else from its text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import Vector, holding_any, joined
from tweetgraph.sources.cells import mask
from tweetgraph.text.entities import (
    DOTTED_MENTIONS,
    HASHTAGS,
    LINKS,
    MENTIONS,
    Finder,
    Found,
    find_in,
)
from tweetgraph.text.read.records import either, extracted, glued, where


def hashtags_of(posts: pa.Table) -> Found:
    return find_in(posts["text"], HASHTAGS)


def has_dotted_handle(authors: pa.Array | pa.ChunkedArray) -> Vector:
    """The author's own handle tells the platform. On Twitter a dot ends one."""
    is_dotted = holding_any(authors, b".@:")
    if is_dotted.any():
        is_dotted = holding_any(pc.ascii_ltrim(authors, "@"), b".@:") & ~holding_any(authors, b" ")
    return is_dotted


def written_mentions(posts: pa.Table) -> Found:
    """With their @, by the rules of each author's platform."""
    texts, is_dotted = posts["text"], has_dotted_handle(posts["author"])
    if not is_dotted.any():
        return find_in(texts, MENTIONS)
    return merged(
        _among(texts, ~is_dotted, MENTIONS),
        _among(texts, is_dotted, DOTTED_MENTIONS),
    )


def mentions_of(posts: pa.Table) -> Found:
    """Handles without their @, or ids where the source has those."""
    stated = joined(posts["mentions"])
    if stated.null_count < len(stated):
        rows = np.flatnonzero(stated.is_null())
        written = mentions_of(posts.take(rows))
        return merged(_listed(stated), written._replace(owners=rows[written.owners]))
    found = written_mentions(posts)
    found = found._replace(entities=pc.ascii_ltrim(found.entities, "@"))
    authors = joined(posts["author"])
    if not holding_any(authors, b"@").any():
        return found
    # On Mastodon, a handle with no host is on the author's own.
    handles, hosts = found.entities.take(found.codes), extracted(authors, r".(?P<it>@.+)")
    local = where(pc.invert(pc.match_substring(handles, "@")), handles)
    handles = either(glued(local, hosts.take(found.owners)), handles)
    return Found(handles, np.arange(len(handles), dtype=np.int32), found.owners)


def urls_of(posts: pa.Table) -> Found:
    stated, short = joined(posts["urls"]), joined(posts["short_urls"])
    if stated.null_count == len(stated):
        return find_in(posts["text"], LINKS)
    has_stated = mask(stated.is_valid())
    written = _among(posts["text"], ~has_stated | mask(short.is_valid()), LINKS)

    def with_owners(found: Found) -> pa.Array:
        return glued(
            pa.array(found.owners).cast(found.entities.type), " ", found.entities.take(found.codes)
        )

    is_new = ~mask(pc.is_in(with_owners(written), with_owners(_listed(short))))
    return merged(
        _listed(stated), Found(written.entities, written.codes[is_new], written.owners[is_new])
    )


def _listed(lists: pa.Array) -> Found:
    values, owners = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
    codes = np.flatnonzero(values.is_valid()).astype(np.int32)
    return Found(values.fill_null(""), codes, owners[codes])


def _among(texts: pa.ChunkedArray, is_chosen: Vector, finder: Finder) -> Found:
    rows = np.flatnonzero(is_chosen)
    found = find_in(texts.take(rows), finder)
    return found._replace(owners=rows[found.owners])


def merged(one: Found, other: Found) -> Found:
    owners = np.concatenate([one.owners, other.owners])
    order = np.argsort(owners, kind="stable")
    codes = np.concatenate([one.codes, other.codes + len(one.entities)])
    return Found(pa.concat_arrays([one.entities, other.entities]), codes[order], owners[order])
