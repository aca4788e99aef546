"""Links in a word, by the rules of Twitter's twitter-text, under any public suffix."""

from functools import cache

import regex
lazy from tldextract import TLDExtract

_INSIDE = r"[^\s\p{P}\p{C}$+<=>^`|~]"
_SUBDOMAIN = rf"{_INSIDE}(?:[-_]*+{_INSIDE})*+"
_LATIN = r"[\p{Latin}0-9]++(?:-++[\p{Latin}0-9]++)*+"
_HOST = regex.compile(
    rf"(?<![A-Za-z0-9@＠$#＃])(?P<scheme>https?://)(?P<host>(?:{_SUBDOMAIN}\.){{1,20}}{_SUBDOMAIN})"
    rf"|(?<![\p{{Latin}}0-9@＠$#＃_./-])(?P<host>(?:{_LATIN}\.){{1,20}}(?:{_LATIN}|\p{{L}}[\p{{L}}\p{{M}}]*+))",
    regex.IGNORECASE,
)
_PATH = regex.compile(
    r"(?::\d++)?(?:[/?][\p{Latin}\p{Cyrillic}0-9!*';:=+,.$/%#\[\]\-–_~&|@?()]*+)?"
)
_SHORT_PATH = regex.compile(
    r"/[A-Za-z0-9]{1,40}+(?![A-Za-z0-9])(?:\?[\w!*'();:@&=+$/%#\[\].,~|-]*+)?"
)
_ASCII_START = regex.compile(r"[A-Za-z0-9-]*+")
# Bare, only these generic endings make a link: nearly all the newer ones are words.
_NOT_WORDS = {"com", "org", "net", "edu", "gov", "mil", "int", "info", "biz", "xyz", "mobi"}
_COUNTRIES_THAT_ARE_WORDS = {
    *("ad", "am", "as", "at", "be", "by", "do", "id", "im", "in", "is", "it", "ma", "me", "mr"),
    *("ms", "my", "no", "pm", "ps", "so", "to", "us"),
}


@cache
def _suffixes() -> frozenset[str]:
    """From the list that comes with tldextract, which is told never to fetch or store another."""
    rules = TLDExtract(cache_dir=None, suffix_list_urls=()).tlds
    return frozenset(suffix for rule in rules for suffix in (rule, rule.rpartition(".")[2]))


def link_spans(word: str) -> list[tuple[int, int]]:
    spans, at = [], 0
    while found := _HOST.search(word, at):
        scheme, start = found["scheme"], found.start("host")
        end = start + len(host := _public_host(found["host"], has_scheme=bool(scheme)))
        at = end if host else found.end()
        if not host or word[end : end + 1] in ("@", "+", "-"):
            continue
        path = (_SHORT_PATH if host == "t.co" and word[end : end + 1] == "/" else _PATH).match(
            word, end
        )
        if path is None:
            continue
        tail = _trimmed(path[0])
        if scheme or tail.strip("/") or host[:4].lower() == "www." or not _ends_in_a_word(host):
            spans.append((found.start(), at := end + len(tail)))
    return spans


def _public_host(host: str, *, has_scheme: bool) -> str:
    """The longest start of it that ends in a public suffix, since text may run on with no space."""
    labels = host.split(".")
    ending = len(labels)
    # A word in another script ends a host that has a suffix already, as in example.comです.
    for at, label in enumerate(labels[1:], 1):
        start = _ASCII_START.match(label)[0]  # type: ignore[index]
        if start and start != label and start.lower() in _suffixes():
            labels[at], ending = start, at + 1
            break
    for count in range(ending, 1, -1):
        name, last = labels[count - 2], labels[count - 1]
        is_punycode = last.lower().startswith("xn--")
        is_reserved = has_scheme and last in ("test", "example", "invalid", "local", "localhost")
        known = (
            (last[:n] for n in range(min(len(last), 20), 1, -1)) if not last.isascii() else [last]
        )
        last = next(
            (e for e in known if is_punycode or is_reserved or e.lower() in _suffixes()), ""
        )
        if last:
            is_sound = "_" not in name and (name.isascii() or not name.lower().startswith("xn--"))
            return ".".join([*labels[: count - 1], last]) if is_sound else ""
    return ""


def _ends_in_a_word(host: str) -> bool:
    *names, last = host.lower().split(".")
    if (
        not last.isascii()
        or last in _NOT_WORDS
        or (len(names) > 1 and f"{names[-1]}.{last}" in _suffixes())
    ):
        return False
    return len(last) != 2 or last in _COUNTRIES_THAT_ARE_WORDS


def _trimmed(tail: str) -> str:
    """Without the sentence's punctuation, and without a bracket that the link did not open."""
    end, unopened = len(tail), tail.count(")") - tail.count("(")
    while end and (tail[end - 1] in "!*';:,.$%[]~|@?(–" or (tail[end - 1] == ")" and unopened > 0)):
        unopened -= tail[end - 1] == ")"
        end -= 1
    return tail[:end]


def links(word: str) -> list[str]:
    return [word[start:end] for start, end in link_spans(word)]


def without_links(word: str, gap: str = " ") -> str:
    if "." not in word:
        return word
    pieces, at = [], 0
    for start, end in link_spans(word):
        pieces.append(word[at:start])
        at = end
    return gap.join([*pieces, word[at:]])
