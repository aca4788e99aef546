"""Hashtags, mentions and links, by the rules of Twitter's twitter-text, in any script.

None of them spans white space, so each is looked for once per distinct word, not per tweet.
"""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
import regex

# Beside letters, marks and digits, a hashtag may hold the joiners and signs that some scripts need.
_IN_TAG = r"\p{L}\p{M}\p{Nd}_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\u00b7"  # noqa: E501
_HASHTAG = regex.compile(
    rf"(?:(?<![&{_IN_TAG}])|(?<=[\ufe0e\ufe0f]))[#＃](?![\ufe0f\u20e3])([{_IN_TAG}]++)(?![#＃]|://)"
)
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_MENTION = regex.compile(
    r"(?:(?<![A-Za-z0-9_!#$%&*@＠])|(?<=(?<![A-Za-z0-9_+~.-])[Rr][Tt]))"
    r"[@＠]([A-Za-z0-9_]{1,20}+)(?![@＠\p{Latin}\d_\u0300-\u036f]|://)"
)
_COMMON_DOMAINS = "com|org|net|edu|gov|info|io|co|ly|me|tv|be|gl"
_LINK = regex.compile(
    r"(?<![A-Za-z0-9@＠$#＃])"
    r"(?:https?://(?:[\p{L}\p{N}_-]{1,63}+\.){1,10}(?:xn--[a-z0-9]++|[a-z]{2,}+|\p{L}{2,}+)"
    rf"|(?<![-_./])(?:www\.(?:[a-z0-9-]{{1,63}}+\.){{1,10}}[a-z]{{2,}}+"
    rf"|(?:[a-z0-9-]{{1,63}}+\.){{1,10}}(?:{_COMMON_DOMAINS})(?![a-z0-9@])))"
    r"(?::\d++)?(?:[/?][\p{Latin}\p{Cyrillic}0-9!*';:=+,.$/%#\[\]\-_~&|@?()]*+)?",
    regex.IGNORECASE,
)


def links(word: str) -> list[str]:
    return [_trimmed(link) for link in _LINK.findall(word)]


def _trimmed(link: str) -> str:
    """Without the sentence's punctuation, and without a bracket that the link did not open."""
    end, unopened = len(link), link.count(")") - link.count("(")
    while link[end - 1] in "!*';:,.$%[]~|@?(" or (link[end - 1] == ")" and unopened > 0):
        unopened -= link[end - 1] == ")"
        end -= 1
    return link[:end]


def _without_links(word: str) -> str:
    return _LINK.sub(" ", word) if "." in word else word


def hashtags(word: str) -> list[str]:
    return [f"#{tag}" for tag in _HASHTAG.findall(_without_links(word)) if _LETTER.search(tag)]


def mentions(word: str) -> list[str]:
    return [f"@{handle}" for handle in _MENTION.findall(_without_links(word))]


_FINDERS: dict[str, tuple[str, Callable[[str], list[str]]]] = {
    "hashtags": ("[#＃]", hashtags),
    "mentions": ("[@＠]", mentions),
    "urls": (r"\.\pL", links),
}


def entities_in(words: pa.Array, kind: str) -> pa.Array:
    """A list of the entities in each word."""
    clue, find = _FINDERS[kind]
    is_candidate = pc.match_substring_regex(words, clue)
    found = [[], *map(find, words.filter(is_candidate).to_pylist())]
    places = pc.if_else(is_candidate, pc.cumulative_sum(is_candidate.cast(pa.int64())), 0)
    return pa.array(found, pa.large_list(pa.large_string())).take(places)


def lowercased(words: pa.Array) -> pa.Array:
    """As Python's str.lower, which unlike Arrow's knows the final sigma."""
    is_wide = pc.invert(pc.string_is_ascii(words)).fill_null(False)
    wide = pa.array([word.lower() for word in words.filter(is_wide).to_pylist()], words.type)
    return pc.replace_with_mask(pc.ascii_lower(words), is_wide, wide)
