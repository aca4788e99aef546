"""Each language's stop words, from two libraries."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import stopwordsiso
from bm25s import stopwords

from tweetgraph.kernels.compiled import Vector

# Stopwords ISO has more languages, but its lists take in words such as "world", "work" and "home".
_SHORT_LISTS = {
    **{"en": "EN_PLUS", "de": "GERMAN", "nl": "DUTCH", "fr": "FRENCH", "es": "SPANISH"},
    **{"pt": "PORTUGUESE", "it": "ITALIAN", "ru": "RUSSIAN", "sv": "SWEDISH", "no": "NORWEGIAN"},
    **{"tr": "TURKISH", "da": "DANISH"},
}
_OTHER_CODES = {"in": "id", "iw": "he", "nb": "no", "nn": "no"}  # as Twitter or Mastodon write them
_ALWAYS = ("", "rt")


def languages() -> list[str]:
    return sorted(stopwordsiso.langs())


def _listed(language: str) -> set[str]:
    words: set[str] = stopwordsiso.stopwords(language)
    if language not in _SHORT_LISTS:
        return words
    contractions = {word for word in words if "'" in word}
    return contractions | set(getattr(stopwords, f"STOPWORDS_{_SHORT_LISTS[language]}"))


@dataclass(frozen=True)
class StopWords:
    languages: list[str]
    """The first is for posts that do not say."""
    words: pa.Array
    """Those of every language, after the empty one."""
    is_stop: Vector
    """By language and word, with a last column for any other word."""

    @staticmethod
    @cache
    def of(language: str) -> StopWords:
        codes = [] if language == "none" else [language, *languages()]
        lists = [{*_ALWAYS, *_listed(code)} for code in codes] or [set(_ALWAYS)]
        places = {word: place for place, word in enumerate(sorted(set().union(*lists)))}
        is_stop = np.zeros((len(lists), len(places) + 1), bool)
        for row, words in zip(is_stop, lists, strict=True):
            row[[places[word] for word in words]] = True
        return StopWords(codes, pa.array(places.keys(), pa.large_string()), is_stop)

    def lists_for(self, tags: pa.ChunkedArray) -> Vector:
        """The row of `is_stop` for each post's language tag, such as pt-BR."""

        def row(tag: str | None) -> int:
            code = (tag or "").lower().replace("_", "-").partition("-")[0]
            code = _OTHER_CODES.get(code, code)
            return self.languages.index(code) if code in self.languages else 0

        distinct = pc.unique(tags)
        rows = np.array([row(tag) for tag in distinct.to_pylist()], np.int64)
        found: Vector = rows[pc.index_in(tags, distinct).to_numpy()]
        return found
