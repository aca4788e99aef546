"""The archive that Twitter gives its users. Only its tweets are read: never messages or likes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.sources.head import Head
from tweetgraph.sources.json_lines import decode_json, without_assignment
from tweetgraph.text.formats.twitter_v1 import TwitterV1
from tweetgraph.text.read.origin import Column, handle_in_link
from tweetgraph.text.read.records import TEXT, Records, either
from tweetgraph.text.read.times import parse_times

_TWEETS = re.compile(r"tweets?(-part\d+)?\.js")
_REST = re.compile(r"([^/]*\.js|README\.txt|[^/]*_media/.*|\.\./(assets/.*|[^/]*\.html))")
_CUT_ENDING = re.compile(r"…( https://t\.co/\w+)*$")


@dataclass(frozen=True)
class Archive(TwitterV1):
    owner: str | None = None
    owner_id: str | None = None
    long_texts: tuple[tuple[int, str], ...] = ()
    """Each by the second of its time, which is all that ties it to its tweet."""

    @staticmethod
    def recognises(record: Mapping[str, Any]) -> bool:
        return True

    def author(self, r: Records) -> Column:
        return either(r["user.screen_name"], pa.repeat(pa.scalar(self.owner, TEXT), len(r)))

    def key(self, r: Records) -> Column:
        return pa.repeat(pa.scalar(self.owner_id, TEXT), len(r))

    def quote_of(self, r: Records) -> Column:
        """A link to a tweet is an archive's only sign of a quote."""
        links = r.each("entities.urls")
        return links.first(handle_in_link(links.records["expanded_url"]))

    def text(self, r: Records) -> Column:
        texts: pa.Array = super().text(r)
        written_at = r["created_at"]
        if not self.long_texts or not len(r):
            return texts
        by_second = defaultdict(list)
        for second, text in self.long_texts:
            by_second[second].append(text)
        seconds = pc.divide(parse_times(written_at).values.cast(pa.int64()), 10**6)
        is_long = pc.and_(pc.is_in(seconds, pa.array(list(by_second))), texts.is_valid())
        cut = zip(*(column.filter(is_long).to_pylist() for column in (texts, seconds)), strict=True)
        whole = [_completed(text, by_second[second]) for text, second in cut]
        return pc.replace_with_mask(texts, is_long, pa.array(whole, TEXT))


def _completed(cut: str, long_texts: list[str]) -> str:
    """A thread's tweets may share a second, so the start has to fit as well."""
    # A reply's tweet starts with handles that its long text lacks.
    lead = "".join(re.findall(r"^(?:@\w+ )*", cut))
    start = _CUT_ENDING.sub("", cut[len(lead) :])[:20].partition("http")[0]
    for text in long_texts if _CUT_ENDING.search(cut) else ():
        if start in text[: len(lead) + 40]:
            return text if text.startswith(lead) else lead + text
    return cut


def of(head: Head) -> Archive:
    if not re.match(r"window\.YTD\.(deleted_|community_)?tweets?\.", head.opening):
        raise InputError(f"{head.file.name} holds no tweets. Give the archive's folder instead.")
    account: Mapping[str, Any] = {}
    long_texts = []
    try:
        for item in _items(head, name := "account.js"):
            account = item["account"]
        for item in _items(head, name := "note-tweet.js"):
            note = item["noteTweet"]
            second = int(datetime.fromisoformat(note["createdAt"]).timestamp())
            long_texts.append((second, note["core"]["text"].encode(errors="replace").decode()))
        return Archive((), account.get("username"), account.get("accountId"), tuple(long_texts))
    except ValueError, LookupError, TypeError, AttributeError:
        raise InputError(f"The {name} beside {head.file.name} is damaged.") from None


def _items(head: Head, name: str) -> Any:
    script = head.beside(name)
    return decode_json(without_assignment(script.removeprefix(b"\xef\xbb\xbf"))) if script else []


def other_files(names: Iterable[str]) -> set[str]:
    """Those that belong to an archive among these, and are not its tweets."""
    names = list(names)
    scripts = {name for name in names if _TWEETS.fullmatch(posixpath.basename(name))}
    return {
        name
        for folder in {posixpath.dirname(script) for script in scripts}
        for name in names
        if name not in scripts and _REST.fullmatch(posixpath.relpath(name, folder or "."))
    }
