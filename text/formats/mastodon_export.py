"""The outbox.json of a Mastodon export. It holds private posts too, which are left out."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.sources.head import Head
from tweetgraph.sources.json_lines import decode_json
from tweetgraph.text.formats.mastodon import plain_text, with_host
from tweetgraph.text.read.origin import Column, Origin, reference
from tweetgraph.text.read.records import (
    TEXT,
    Items,
    Records,
    either,
    equals,
    extracted,
    found_in,
    glued,
    where,
)

_PUBLIC = r'"(https://www\.w3\.org/ns/activitystreams#|as:)Public"'
_REST = re.compile(r"(actor|likes|bookmarks)\.json|(avatar|header)\.\w+|media_attachments/.*")


@dataclass(frozen=True)
class Activity(Origin):
    name = "a Mastodon export"
    owner: str | None = None

    @staticmethod
    def recognises(record: Mapping[str, Any]) -> bool:
        return record.get("type") in ("Create", "Announce") and "actor" in record

    def left_out(self, r: Records) -> dict[str, pa.Array]:
        audience = glued(r["to"].fill_null(""), r["cc"].fill_null(""))
        return {
            "not_public": pc.and_not(
                r["actor"].is_valid(), pc.match_substring_regex(audience, _PUBLIC)
            )
        }

    def text(self, r: Records) -> Column:
        text = plain_text(r["object.content"], r["object.summary"])
        return where(r["actor"].is_valid(), text.fill_null(""))

    def id(self, r: Records) -> Column:
        return r.first("object.id", "id")

    def time(self, r: Records) -> Column:
        return r.first("published", "object.published")

    def lang(self, r: Records) -> Column:
        return extracted(r["object.contentMap"], r'^\{"(?P<it>[^"]+)')

    def author(self, r: Records) -> Column:
        return either(pa.repeat(pa.scalar(self.owner, TEXT), len(r)), _handle(r["actor"]))

    def retweet_of(self, r: Records) -> Column:
        """A boost holds only its original's address, and is copied to that author first."""
        others = found_in(r["cc"], '"', r'(?P<it>https?://[^"]*)')
        items = Items(r, pc.list_parent_indices(others).to_numpy(), len(r))
        links = others.flatten()
        is_actor = pc.invert(pc.match_substring_regex(links, "#Public$|/followers$"))
        boosted = either(self._user(r, items.first(where(is_actor, links))), reference(r["id"]))
        return where(equals(r["type"], "Announce"), boosted)

    def reply_to(self, r: Records) -> Column:
        return self._author_of(r, r["object.inReplyTo"])

    def quote_of(self, r: Records) -> Column:
        return self._author_of(r, r.first("object.quote", "object.quoteUri"))

    def mentions(self, r: Records) -> Column:
        tags = r.each("object.tag")
        return tags.lists(_mentioned(tags.records))

    def _author_of(self, r: Records, post: pa.Array) -> pa.Array:
        tags, actor = r.each("object.tag"), extracted(post, r"^(?P<it>.*)/statuses/")
        first_named = where(post.is_valid(), tags.first(_mentioned(tags.records)))
        return either(self._user(r, actor), first_named, reference(post))

    def _user(self, r: Records, actor: pa.Array) -> pa.Array:
        """Any mention has the true handle. An address may have another host, or only a number."""
        tags = r.each("object.tag").records
        named = _mentioned(tags).take(pc.index_in(actor, tags["href"], skip_nulls=True))
        own = where(pc.equal(actor, r["actor"]), self.author(r))
        is_numbered = pc.match_substring(actor, "/ap/users/")
        return either(own, named, _handle(where(pc.invert(is_numbered), actor)))


def of(head: Head) -> Activity:
    """With its owner's handle from the actor.json beside it, if that is there."""
    if not (data := head.beside("actor.json")):
        return Activity()
    try:
        actor = decode_json(data)
        usual = f"{actor['preferredUsername']}@{actor['id'].split('/')[2]}"
        return Activity(owner=str(actor.get("webfinger", usual)))
    except ValueError, LookupError, TypeError, AttributeError:
        raise InputError(f"The actor.json beside {head.file.name} is damaged.") from None


def _mentioned(tags: Records) -> pa.Array:
    names = where(equals(tags["type"], "Mention"), pc.utf8_ltrim(tags["name"], "@"))
    return with_host(names, tags["href"])


def _handle(actor: pa.Array) -> pa.Array:
    return with_host(extracted(actor, r"^https?://.*/@?(?P<it>[^/@]+)/?$"), actor)


def other_files(names: Iterable[str]) -> set[str]:
    """Those that belong to an export among these, and are not its posts."""
    names = list(names)
    folders = {posixpath.dirname(n) for n in names if posixpath.basename(n) == "outbox.json"}
    return {n for f in folders for n in names if _REST.fullmatch(posixpath.relpath(n, f or "."))}
