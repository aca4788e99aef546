"""Whether a file of posts is lines, a table or JSON. text/formats has who wrote it."""

import posixpath
import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from tweetgraph.errors import Doubt
from tweetgraph.session import Session
from tweetgraph.sources.cells import read_rows
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.detect import Format, detect_layout
from tweetgraph.sources.dialect import Dialect
from tweetgraph.sources.head import Head
from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.json_lines import decode_json
from tweetgraph.sources.layout import Document, Start
from tweetgraph.text.formats import mastodon_export, twitter_archive
from tweetgraph.text.read.json_posts import JsonPosts
from tweetgraph.text.read.json_shapes import SAMPLE_RECORDS, Shapes
from tweetgraph.text.read.known_names import count_known, is_post_header
from tweetgraph.text.read.options import TweetOptions
from tweetgraph.text.read.origin import Origin
from tweetgraph.text.read.posts import PostLayout, schema_of
from tweetgraph.text.read.tables import delimited_layout, typed_layout
from tweetgraph.text.words import has_words

_SHEETS = ("tweets", "posts", "archive")
_LINES_SUFFIXES = (".jsonl", ".ndjson")
TABLE_OR_LINES = {
    "it is a table": "pass --format csv",
    "each line is a tweet": "pass --format lines",
}
_DOCUMENT = Document(1 << 30, "Convert it to JSON Lines, for example with `jq -c '.[]'`.")
_JSON_LABELS = (("author", "author"), ("time", "time"))


@dataclass(frozen=True, kw_only=True)
class Lines(PostLayout):
    description: str = "one tweet a line"

    def parse(self, chunk: Chunk) -> pa.Table:
        lines = chunk.lines
        is_tweet = has_words(lines)
        texts = lines if is_tweet.all() else lines.take(np.flatnonzero(is_tweet))
        schema = schema_of(self.request)
        others = [pa.nulls(len(texts), column.type) for column in schema][1:]
        return pa.table([texts, *others], schema=schema)


def _lines(head: Head, options: TweetOptions) -> PostLayout:
    head.data  # noqa: B018 (refuses a file that is not text)
    return Lines(start=head.start())


def is_json_line(line: str) -> bool:
    try:
        return bool(re.match(r'\[?\s*\{\s*"', line) and decode_json(line.encode()))
    except ValueError:
        return False


def _is_outbox(head: Head) -> bool:
    return posixpath.basename(head.file.name) == "outbox.json"


def _is_json_lines(head: Head, options: TweetOptions) -> bool:
    suffix, first = head.file.suffix, head.first_line
    if _is_outbox(head):
        return False
    is_whole = suffix == ".json" and first.startswith("{") and first.endswith("}")
    return suffix in _LINES_SUFFIXES or is_whole or is_json_line(first)


def json_lines(source: str, lines: list[str], options: TweetOptions, start: Start) -> JsonPosts:
    shapes, sample = Shapes(source, options), [line for line in lines if line][:SAMPLE_RECORDS]
    shape = shapes.of_sample(sample)
    origin = shape if isinstance(shape, Origin) else Origin()
    return JsonPosts(
        description=f"JSON Lines of {origin.name}",
        start=start,
        shapes=shapes,
        shape=shape,
        has_authors=any('"user"' in line or '"author"' in line for line in sample),
        labels=tuple((dict(_JSON_LABELS) | dict(origin.stated)).items()),
        text_share=min(1, 300 / max(map(len, sample), default=1)),
    )


def _json_lines(head: Head, options: TweetOptions) -> PostLayout:
    return json_lines(head.file.name, head.lines, options, head.start())


def _is_document(head: Head, options: TweetOptions) -> bool:
    opens_as_one = re.match(r'window\.YTD\.|\[\s*\{\s*"|\{\s*\n\s*"[^"\n]*"\s*:', head.opening)
    return bool(opens_as_one or (head.file.suffix == ".json" and head.opening))


def _document(head: Head, options: TweetOptions) -> PostLayout:
    shapes, description = Shapes(head.file.name, options), "a JSON list of posts"
    if head.opening.startswith("window.YTD."):
        shapes, description = replace(shapes, usual=twitter_archive.of(head)), "a Twitter archive"
    elif _is_outbox(head):
        shapes = replace(shapes, informed=(mastodon_export.of(head),))
        description = mastodon_export.Activity.name
    return JsonPosts(
        description=description,
        start=head.start(),
        document=_DOCUMENT,
        shapes=shapes,
        labels=_JSON_LABELS,
    )


def header_evidence(line: str, options: TweetOptions) -> tuple[str, int] | None:
    """If the line could be a table's header: its separator, and how many names are known."""
    for separator in "\t;|," if len(line) < 10_000 else "":
        rows = read_rows(line.encode(), Dialect(separator), 1) if separator in line else []
        if rows and rows[0].width > 1 and is_post_header(rows[0].cells, options):
            return separator, count_known(rows[0].cells)
    return None


def _is_table(head: Head, options: TweetOptions) -> bool | Doubt:
    if not head.first_line:
        return False
    is_stated = options.stated_columns or options.separator or options.header is not None
    if is_stated or head.file.suffix in (".csv", ".tsv"):
        return True
    separator, known = header_evidence(head.first_line, options) or ("\t", 0)
    if known > 1 or not (known or "\t" in head.first_line):
        return known > 1
    rows = head.rows(Dialect(separator))
    is_steady = len(rows) > 1 and all(row.width == rows[0].width for row in rows)
    is_numbered = len(rows) > 2 and all(row.cell(0).isdecimal() for row in rows)
    if is_steady and (known or is_numbered):
        return head.doubt(rows[0].line, "this could be a table's row, or a tweet", TABLE_OR_LINES)
    return False


def _stored(kind: str) -> Format[TweetOptions, PostLayout]:
    def layout(head: Head, options: TweetOptions) -> PostLayout:
        footer = head.require_footer(kind)
        return typed_layout(head.columns(footer.schema.names), options, footer)

    return Format(
        kind.lower(), lambda head, _: bool(head.footer and head.footer.kind == kind), layout
    )


_FORMATS: tuple[Format[TweetOptions, PostLayout], ...] = (
    _stored("Parquet"),
    _stored("ORC"),
    Format("xlsx", lambda head, _: head.sheet is not None, delimited_layout),
    Format("jsonl", _is_json_lines, _json_lines),
    Format("json", _is_document, _document),
    Format("csv", _is_table, delimited_layout),
    Format("tsv", lambda head, _: False, delimited_layout),
    Format("lines", lambda head, _: True, _lines),
)


def detect_posts(
    session: Session, options: TweetOptions, file: InputFile
) -> tuple[InputFile, PostLayout]:
    """With the file to read, which for a workbook is a copy of its sheet."""
    head = Head(session, file, options, _SHEETS)
    head.may_be_one_value = True
    if file.suffix in (".json", *_LINES_SUFFIXES):  # whose lines are long
        head.sample_lines = SAMPLE_RECORDS
    return head.file, detect_layout(_FORMATS, head, options)
