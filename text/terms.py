"""Terms: words by Unicode's rules, in lower case, without links, mentions, RT or stop words.

Method  Texts are cut at white space, and each distinct piece is taken apart once. Most are plain,
        such as `Flight,` or `@bo`. ICU splits the rest, with its dictionaries where a script has
        no spaces.
"""

import unicodedata
from collections.abc import Sequence
from itertools import batched

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
lazy from icu4py.breakers import WordBreaker

from tweetgraph.kernels.compiled import Vector, kernel, take_strings, unpack_strings
from tweetgraph.kernels.interning import Vocabulary, intern
from tweetgraph.sources.cells import mask
from tweetgraph.text.entities import Found
from tweetgraph.text.links import without_links
from tweetgraph.text.read.records import TEXT, TEXTS, glued, lists_of
from tweetgraph.text.stop_words import StopWords
from tweetgraph.text.words import words_of

_PIECES_AT_ONCE = 5_000
_GAP = ""
"""Stands where something was left out, or a clause ends, so that no n-gram reaches across."""
_STOPS, _QUOTES = ".,:;!?…", "\"'“”‘’«»()*#"
_PLAIN = rf"^[{_QUOTES}]*[\p{{Latin}}\p{{Cyrillic}}0-9]+[{_STOPS}{_QUOTES}]*$"
_NOTHING = r"^(?:[[:punct:]]*@[\w.@-]+[[:punct:]]*|https?://[[:graph:]]*)$"
_ADDRESS = regex.compile(
    r"https?:/[!-~]*+|(?<![\w.+-])[\w.+-]*+[@＠][\w.@-]++|(?<![\w/])/?u/[\w-]++", regex.ASCII
)
_IS_WORD = regex.compile(r"^(?!.\ufe0f?\u20e3).*?[\p{L}\p{N}]")  # and no keycap emoji
_ENDS_CLAUSE = regex.compile(r"[\p{Terminal_Punctuation}…]")


class Lexicon:
    """The terms of each piece of text met so far. For one thread only."""

    def __init__(self, language: str) -> None:
        self._pieces, self._terms = Vocabulary(), Vocabulary()
        self._stop_words = StopWords.of(language)
        self._codes_of(self._stop_words.words)  # so a stop word's code is its place in that list
        self._starts, self._codes = np.zeros(1, np.int64), np.zeros(0, np.int32)

    @property
    def size(self) -> int:
        return self._pieces.size

    def find(self, posts: pa.Table, ngrams: int = 1) -> Found:
        """Single terms keep their codes from call to call."""
        pieces, codes, starts = words_of(posts["text"], self._pieces)
        self._learn(pieces[len(self._starts) - 1 :])
        lists, is_stop = self._stop_words.lists_for(posts["lang"]), self._stop_words.is_stop
        terms, owners, runs = _expand(codes, starts, self._starts, self._codes, lists, is_stop)
        keys = self._terms.strings
        if ngrams == 1:
            return Found(keys, terms, owners)
        lasts = np.flatnonzero(runs >= ngrams)
        words = (take_strings(keys, terms[lasts - back]) for back in reversed(range(ngrams)))
        phrases = glued(*[each for word in words for each in (" ", word)][1:])
        return Found(phrases, np.arange(len(lasts), dtype=np.int32), owners[lasts])

    def _codes_of(self, terms: pa.Array) -> Vector:
        data, offsets = unpack_strings(terms)
        return self._terms.add(data, offsets[:-1], offsets[1:])

    def _learn(self, pieces: pa.Array) -> None:
        is_plain = mask(pc.match_substring_regex(pieces, _PLAIN))
        plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
        others = others[~mask(pc.match_substring_regex(take_strings(pieces, others), _NOTHING))]
        quoted = pc.utf8_trim(take_strings(pieces, plain), _QUOTES)
        words = pc.utf8_rtrim(quoted, _STOPS + _QUOTES)
        batches = batched(take_strings(pieces, others).to_pylist(), _PIECES_AT_ONCE, strict=False)
        split = pa.concat_arrays([pa.array([], TEXTS), *map(_split, batches)])
        lengths, bounds = np.ones(len(pieces), np.int64), split.offsets.to_numpy()
        lengths[plain] += mask(pc.not_equal(pc.binary_length(words), pc.binary_length(quoted)))
        lengths[others] = np.diff(bounds)
        firsts = np.cumsum(lengths) - lengths
        codes = np.zeros(lengths.sum(), np.int32)  # the gap is the first of the stop words
        codes[firsts[plain]] = self._codes_of(pc.utf8_lower(words))
        places = np.repeat(firsts[others] - bounds[:-1], lengths[others]) + np.arange(bounds[-1])
        codes[places] = self._codes_of(split.flatten())
        self._starts = np.r_[self._starts, self._starts[-1] + firsts + lengths]
        self._codes = np.r_[self._codes, codes]


def _split(pieces: Sequence[str]) -> pa.Array:
    """A list of terms for each. They go as the lines of one text, since ICU is slow to start."""
    text = _ADDRESS.sub("…", "".join(f"{without_links(piece, '…')}\n" for piece in pieces))
    # As Arrow does it for the plain pieces. Python would leave a dot on the i.
    text = unicodedata.normalize("NFC", text).replace("İ", "i").lower().replace("’", "'")
    segments = pa.array(list(WordBreaker(text, "root")), TEXT)
    codes, distinct = intern(segments)
    terms = pa.array(map(_as_term, distinct.to_pylist()), TEXT).take(codes)
    return lists_of(terms, np.cumsum(mask(pc.equal(segments, "\n"))), len(pieces))


def _as_term(segment: str) -> str | None:
    # To let go of the GIL for each match would take longer than the match.
    if _IS_WORD.match(segment, concurrent=False):
        return segment
    return _GAP if _ENDS_CLAUSE.search(segment, concurrent=False) else None


@kernel
def _expand(
    pieces: Vector, posts: Vector, starts: Vector, codes: Vector, lists: Vector, is_stop: Vector
) -> tuple[Vector, Vector, Vector]:
    """Each term's code, its post, and how many terms stand side by side up to it."""
    size = 1
    for piece in pieces:
        size += starts[np.uint32(piece + 1)] - starts[np.uint32(piece)]
    terms, owners, runs = np.empty((3, size), np.int32)
    count, last = 0, is_stop.shape[1] - 1
    for post in range(len(posts) - 1):
        own, run = is_stop[lists[post]], 0
        for piece in pieces[posts[post] : posts[post + 1]]:
            for at in range(starts[np.uint32(piece)], starts[np.uint32(piece + 1)]):
                term = codes[np.uint64(at)]
                is_kept = not own[np.uint32(min(term, last))]
                run = (run + 1) * is_kept
                terms[count], owners[count], runs[count] = term, post, run
                count += is_kept
    return terms[:count], owners[:count], runs[:count]
