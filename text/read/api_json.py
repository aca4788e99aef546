"""Find the tweets in the JSON of Twitter's API v1.1 and v2, and of its archives."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_NOTICES = {
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect"),
    *("warning", "friends", "event", "control", "info", "errors", "meta"),
}
_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'"}
_ESCAPE = re.compile("|".join(_ESCAPES))
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # left where a text was cut inside an emoji
_RETWEET_PREFIX = re.compile(r"RT @(\w+): ")


class Tweet(NamedTuple):
    text: str
    author: str | None = None
    retweet_of: str | None = None
    reply_to: str | None = None


class NotATweet(ValueError):
    pass


def tweets_in(record: Any, text_key: str | None = None) -> Iterator[Tweet]:
    """Nothing for a notice. Raises NotATweet for what is neither."""
    if isinstance(record, list):
        for item in record:
            yield from tweets_in(item, text_key)
    elif not isinstance(record, dict):
        raise NotATweet("this JSON is not an object")
    elif _text(record, text_key) is not None:
        yield _tweet(record, {}, {}, text_key)
    elif key := next((k for k in ("data", "tweet", "statuses") if _holds_objects(record, k)), None):
        users, quoted = (
            {str(item.get("id")): item for item in _objects(_at(record, "includes", kind))}
            for kind in ("users", "tweets")
        )
        for item in _objects(record[key]):
            yield _tweet(item, users, quoted, text_key)
    elif not _NOTICES & record.keys():
        raise NotATweet(f"there is no {text_key or 'text'} here. Name its key with --text-column")


def _holds_objects(record: dict[str, Any], key: str) -> bool:
    return isinstance(record.get(key), dict | list)


def _objects(value: Any) -> list[dict[str, Any]]:
    items = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(item, dict) for item in items):
        raise NotATweet("a list of tweets or users holds something else")
    return items


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _first_string(*values: Any) -> str | None:
    return next((value for value in values if isinstance(value, str)), None)


def _text(tweet: Any, key: str | None = None) -> str | None:
    if key:
        return _first_string(_at(tweet, key))
    longer = _at(tweet, "note_tweet", "text"), _at(tweet, "extended_tweet", "full_text")
    return _first_string(*longer, _at(tweet, "full_text"), _at(tweet, "text"))


def _author(tweet: Any, users: dict[str, Any]) -> str | None:
    if not isinstance(tweet, dict):
        return None
    return _first_string(
        _at(tweet, "user", "screen_name"),
        _at(tweet, "author", "username"),
        _at(users, str(tweet.get("author_id")), "username"),
        *map(tweet.get, ("screen_name", "username", "user", "author", "author_id")),
    )


def _tweet(
    tweet: dict[str, Any], users: dict[str, Any], quoted: dict[str, Any], text_key: str | None
) -> Tweet:
    text = _text(tweet, text_key)
    if text is None:
        raise NotATweet(f"a tweet here has no {text_key or 'text'}")
    original = tweet.get("retweeted_status")
    for reference in _objects(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            # twarc's flattened output has the original inside the reference.
            original = quoted.get(str(reference.get("id")), reference)
    retweet_of = None
    if original is not None:
        prefix = _RETWEET_PREFIX.match(text)
        retweet_of = prefix[1] if prefix else _author(original, users)
        if retweet_of and not text_key and (full := _text(original)):
            text = f"RT @{retweet_of}: {full}"
    reply_to = _first_string(
        tweet.get("in_reply_to_screen_name"),
        _at(tweet, "in_reply_to_user", "username"),
        _at(users, str(tweet.get("in_reply_to_user_id")), "username"),
    )
    text = _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], text)
    fields = (text, _author(tweet, users), retweet_of, reply_to)
    return Tweet._make(field and _HALF_CHARACTER.sub("\ufffd", field) for field in fields)
