"""What can be counted in posts, and how often each thing occurs in each group of them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, Protocol

import numpy as np
import pyarrow as pa

from tweetgraph.errors import UsageError, require_choice
from tweetgraph.kernels.compiled import Vector, take_strings
from tweetgraph.kernels.interning import Vocabulary
from tweetgraph.options import Option
from tweetgraph.text.entities import Found
from tweetgraph.text.lists import hashtags_of, urls_of, written_mentions
from tweetgraph.text.pairs import count_pairs
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.tweets import WORDS
from tweetgraph.text.words import words_of
lazy from tweetgraph.text import stop_words
lazy from tweetgraph.text.terms import Lexicon

Kind = Literal["words", "terms", "hashtags", "mentions", "urls"]
Language = Annotated[
    str, Option("Whose stop words to drop where a post does not say.", "CODE|none")
]
_ENTITIES = {
    "hashtags": (hashtags_of, WORDS),
    "mentions": (written_mentions, ("author",)),
    "urls": (urls_of, ("urls", "short_urls")),
}
_MOST_SHARED_WORDS = 900_000  # beyond this the table is slow, and mostly links that come once
_LONGEST_NGRAM = 10


@dataclass(frozen=True, kw_only=True)
class CountOptions(TweetOptions):
    kind: Annotated[Kind, Option("What to count.")] = "words"
    ngrams: Annotated[int, Option("Count runs of this many terms.")] = 1
    language: Language = "en"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind != "terms":
            self.refuse(("ngrams", "language"), "is only for --kind terms")
        elif not 1 <= self.ngrams <= _LONGEST_NGRAM:
            raise UsageError(f"--ngrams is from 1 to {_LONGEST_NGRAM}, not {self.ngrams}.")
        else:
            require_choice("--language", self.language, [*stop_words.languages(), "none"])


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


class _PerThread[Table: _Sized](threading.local):
    """A table of words for each thread, which serves many chunks."""

    def __init__(self, new: Callable[[], Table], is_shared: bool = True) -> None:
        self.new, self.is_shared = new, is_shared
        self.current: Table | None = None
        self.family = object()

    def next(self) -> tuple[Table, object]:
        if not self.current or not self.is_shared or self.current.size > _MOST_SHARED_WORDS:
            self.current, self.family = self._emptied(), object()
        return self.current, self.family

    def _emptied(self) -> Table:
        if self.is_shared and isinstance(self.current, Vocabulary):
            self.current.clear()
            return self.current
        return self.new()

    def __reduce__(self) -> tuple[Any, ...]:
        """In another process each chunk has its own, since its counts are stored with it."""
        return _PerThread, (self.new, False)


def _lexicon(language: str) -> Lexicon:
    """Only terms need the libraries that this imports."""
    return Lexicon(language)


class Finder:
    def __init__(self, options: CountOptions) -> None:
        self._kind, self._ngrams, language = options.kind, options.ngrams, options.language
        self._vocabularies = _PerThread(Vocabulary)
        self._lexicons = _PerThread(partial(_lexicon, language))
        usual = ("lang",) if self._kind == "terms" else WORDS
        self.columns: tuple[str, ...] = _ENTITIES.get(self._kind, (None, usual))[1]

    def __call__(self, posts: pa.Table, *, with_owners: bool = True) -> tuple[Found, object]:
        """With an object that is the same for chunks whose entities are the starts of one list."""
        if self._kind in _ENTITIES:
            return _ENTITIES[self._kind][0](posts), object()
        if self._kind == "terms":
            lexicon, family = self._lexicons.next()
            return lexicon.find(posts, self._ngrams), family if self._ngrams == 1 else object()
        vocabulary, family = self._vocabularies.next()
        words, codes, starts = words_of(posts["text"], vocabulary)
        owners = np.repeat(np.arange(len(posts)), np.diff(starts)) if with_owners else starts[:0]
        return Found(words, codes, owners), family


def by_group(found: Found, groups: Vector) -> tuple[Vector, pa.Array, Vector]:
    """Groups, entities and counts. `groups` numbers each post's from 0. A pair may repeat."""
    numbers, codes, counts = count_pairs(groups[found.owners], found.codes)
    return numbers.astype(np.int64), take_strings(found.entities, codes), counts
