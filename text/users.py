"""Who wrote a post and whom it retweets, as handles in lower case."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.codes import Places
from tweetgraph.kernels.compiled import Vector, joined, kernel, unpack_strings
from tweetgraph.text.entities import lowercased
from tweetgraph.text.lists import has_dotted_handle
from tweetgraph.text.read.records import either, extracted, without

_HANDLE = r"(?P<it>\w{1,20})\b"
_DOTTED_HANDLE = r"(?P<it>\w(?:[\w.@-]*\w)?)"


class Groups(NamedTuple):
    """The user at place i is in the group numbers[i], of so many."""

    users: Places
    numbers: Vector
    size: int

    def of(self, authors: pa.ChunkedArray) -> Vector:
        """-1 for an author who is in none."""
        places = self.users.of(handles(authors)).fill_null(-1).to_numpy()
        return np.where(places < 0, -1, self.numbers[places])


def handles(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return without(lowercased(pc.utf8_ltrim(pc.utf8_trim_whitespace(joined(column)), "@＠#")), "")


def opening_handle(posts: pa.Table, lead: str, letters: bytes) -> pa.Array:
    """The handle that each text starts with, after `lead`, which starts with one of the letters."""
    texts, is_letter = joined(posts["text"]), np.arange(256) <= 32
    is_letter[list(letters)] = True
    rows = np.flatnonzero(_starts_with(*unpack_strings(texts), is_letter))
    chosen, is_dotted = texts.take(rows), has_dotted_handle(posts["author"].take(rows))
    found = extracted(chosen, rf"^\s*{lead}[@＠]{_HANDLE}")
    if is_dotted.any():
        dotted = extracted(chosen, rf"^\s*{lead}[@＠]{_DOTTED_HANDLE}")
        found = pc.if_else(is_dotted, dotted, found)
    places = np.full(len(texts), -1)
    places[rows] = np.arange(len(rows))
    return found.take(pa.array(places, mask=places < 0))


@kernel
def _starts_with(data: Vector, offsets: Vector, is_letter: Vector) -> Vector:
    found = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(found)):
        found[row] = offsets[row] < offsets[row + 1] and is_letter[data[offsets[row]]]
    return found


def retweeted(posts: pa.Table) -> pa.Array:
    return either(joined(posts["retweet_of"]), opening_handle(posts, r"RT\s+", b"R"))
