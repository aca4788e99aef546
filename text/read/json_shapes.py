"""Tell what a JSON record is: a post of some origin, a wrapper round posts, or a notice."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from tweetgraph.sources.columns import Columns, plain_name
from tweetgraph.sources.json_lines import decode_json
from tweetgraph.text.formats import JSON_ORIGINS, twitter_v1
from tweetgraph.text.read.known_names import KNOWN_NAMES, name_columns
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.read.origin import Origin
from tweetgraph.text.read.records import DOT_IN_KEY
from tweetgraph.text.read.tables import holds_an_object

_WRAPPERS = ("tweet", "statuses", "feed", "posts", "orderedItems", "tweets", "results", "data")
_NOTICES = {
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect"),
    *("warning", "friends", "event", "control", "info", "errors", "meta"),
}
SAMPLE_RECORDS = 50


@dataclass(frozen=True)
class Wrapper:
    path: str
    """Where the posts are, as a JSONPath."""


LIST = Wrapper("$[*]")
type Shape = Origin | Wrapper


class NotAPost(ValueError):
    pass


@dataclass(frozen=True)
class Shapes:
    source: str = field(compare=False)
    options: TweetOptions
    usual: Origin = twitter_v1.TwitterV1()  # noqa: RUF009
    """For a record that no other origin recognises. Most JSON borrows the API's own names."""
    informed: tuple[Origin, ...] = ()
    """Tried first, since they know something from the files beside this one."""

    def of(self, record: Any, others: Iterable[Mapping[str, Any]] = ()) -> Shape | None:
        """None for a notice. `others` show the keys that this record happens to lack."""
        if isinstance(record, list):
            return LIST
        if not isinstance(record, dict):
            raise NotAPost("this JSON is not an object")
        fields = dict(_fields(record))
        origins = (*self.informed, *(kind() for kind in JSON_ORIGINS))
        origin = next((each for each in origins if each.recognises(record)), None)
        if origin or self._has_text(fields):
            is_api = self.usual.recognises(record)
            # A known origin has its own names, so the others need not be decoded.
            for other in others if self.options.stated_columns or not (origin or is_api) else ():
                fields = dict(_fields(other)) | {k: v for k, v in fields.items() if v is not None}
            return self._with_names(origin, fields, is_api=is_api)
        for key in _WRAPPERS:
            if isinstance(record.get(key), dict | list):
                return Wrapper(f"$.{key}[*]" if isinstance(record[key], list) else f"$.{key}")
        if not _NOTICES & record.keys():
            text = self.options.text_column or "text"
            raise NotAPost(f"there is no {text} here. Name its key with --text-column")
        return None

    def _has_text(self, fields: dict[str, Any]) -> bool:
        texts = [_shown(path) for path, value in fields.items() if isinstance(value, str)]
        if stated := self.options.text_column:
            self._require_no_objects(fields)
            return stated in texts
        return any(plain_name(name) in KNOWN_NAMES["text"] for name in texts)

    def _require_no_objects(self, fields: dict[str, Any]) -> None:
        for column, stated in self.options.stated_columns.items():
            if inner := [name for name in map(_shown, fields) if name.startswith(f"{stated}.")]:
                raise holds_an_object(self.source, column, stated, inner)

    def _with_names(self, origin: Origin | None, fields: dict[str, Any], *, is_api: bool) -> Origin:
        self._require_no_objects(fields)
        paths = {_shown(path): path for path in fields}
        stated = {}
        if not (origin or is_api):
            # Some scrapers have a `tweet` that is a number.
            names = [
                n for n, path in paths.items() if n != "tweet" or isinstance(fields[path], str)
            ]
            found = name_columns(Columns.named(self.source, names), TweetOptions(), known=True)
            stated = {column: paths[names[at]] for column, at in found.items()}
            if stated.get("text") in ("text", "full_text"):  # a longer one may stand beside it
                del stated["text"]
        stated |= {c: paths.get(name, name) for c, name in self.options.stated_columns.items()}
        return replace(origin or self.usual, stated=tuple(sorted(stated.items())))

    def of_sample(self, texts: Sequence[str]) -> Shape | None:
        """That of the first post among these records."""
        for record in _records(texts):
            objects = (other for other in _records(texts) if isinstance(other, dict))
            with suppress(NotAPost):
                if shape := self.of(record, objects):
                    return shape
        return None


def _records(texts: Iterable[str]) -> Iterator[Any]:
    for text in texts:
        with suppress(ValueError):
            yield decode_json(text.encode())


def _fields(record: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is no object or list, by its path."""
    for key, value in record.items():
        path = above + key.replace(".", DOT_IN_KEY)
        if isinstance(value, dict):
            if above.count(".") < 4:
                yield from _fields(value, f"{path}.")
        elif not isinstance(value, list):
            yield path, value


def _shown(path: str) -> str:
    return path.replace(DOT_IN_KEY, ".")
