"""Tell a tweet file's format from its name and head, and settle its layout."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from tweetgraph.errors import InputError, require_choice
from tweetgraph.files.cells import Dialect
from tweetgraph.files.head import Head, Header, plain_name
from tweetgraph.files.json_lines import decode_json
from tweetgraph.files.layout import Start
from tweetgraph.files.scan import ReadOptions
from tweetgraph.text.read.layouts import (
    DelimitedTweets,
    JsonTweets,
    Lines,
    ParquetTweets,
    TweetLayout,
    without_assignment,
)

FORMATS = (None, "lines", "csv", "jsonl", "json", "parquet")
# In order of preference. Some scrapers have a `tweet` that is a number beside a `text`.
_KNOWN_NAMES = {
    "text": ("fulltext", "text", "tweettext", "rawcontent", "content", "tweet", "body", "message"),
    "author": (
        *("screenname", "userscreenname", "username", "authorusername", "handle"),
        *("author", "user", "fromuser", "authorid", "userid"),
    ),
    "retweet_of": ("retweetof", "retweetscreenname"),
    "reply_to": ("replyto", "inreplytoscreenname", "replytoscreenname"),
}


@dataclass(frozen=True)
class TweetOptions(ReadOptions):
    text_column: str | None = None
    author_column: str | None = None

    def __post_init__(self) -> None:
        require_choice("--format", self.format, FORMATS)


def tweet_layout(head: Head, options: TweetOptions) -> TweetLayout:
    match options.format or _format_of(head, options):
        case "parquet":
            return _parquet(head, options)
        case "csv":
            return _delimited(head, options)
        case "jsonl" | "json" as form:
            head.data  # noqa: B018 (refuses a file that is not text)
            return JsonTweets(
                description="JSON Lines of tweets" if form == "jsonl" else "a JSON list of tweets",
                is_document=form == "json",
                is_splittable=form == "jsonl",
                text_key=options.text_column,
                author_key=options.author_column,
                default_author=_archive_owner(head),
                has_authors=True,
            )
        case _:
            head.data  # noqa: B018
            return Lines(description="one tweet a line")


def _format_of(head: Head, options: TweetOptions) -> str:
    if head.parquet:
        return "parquet"
    suffix, first = head.file.suffix, head.first_line
    if first.startswith("window.YTD."):
        return "json"
    if suffix == ".json" and first:
        is_whole = first.startswith("{") and first.endswith("}")
        return "jsonl" if is_whole or _is_json(first) else "json"
    if suffix in (".jsonl", ".ndjson") or is_json_line(first):
        return "jsonl"
    is_table = suffix in (".csv", ".tsv") or options.text_column or options.author_column
    if is_table and first:
        return "csv"
    return "lines"


def is_json_line(line: str) -> bool:
    return bool(re.match(r'\{\s*"', line)) and _is_json(line)


def _is_json(line: str) -> bool:
    try:
        decode_json(line.encode())
    except ValueError:
        return False
    return True


def _archive_owner(head: Head) -> str | None:
    """An archive's tweets name no author. Its account.js does."""
    if head.file.path and head.first_line.startswith("window.YTD."):
        with suppress(OSError, ValueError, LookupError, TypeError):
            script = Path(head.file.path).with_name("account.js").read_bytes()
            return str(decode_json(without_assignment(script))[0]["account"]["username"])
    return None


def find_columns(names: list[str], width: int, options: TweetOptions) -> dict[str, int]:
    """The position of each field that is there, with the text first."""
    plain = [plain_name(name) for name in names]
    positions: dict[str, int] = {}
    for field, known in _KNOWN_NAMES.items():
        stated = {"text": options.text_column, "author": options.author_column}.get(field)
        if stated and stated.isdecimal() and stated not in names:
            found = [int(stated) - 1] if 1 <= int(stated) <= width else []
        elif stated in names:
            found = [names.index(stated)]
        else:
            found = [
                plain.index(n) for n in ([plain_name(stated)] if stated else known) if n in plain
            ]
        if found and found[0] not in positions.values():
            positions[field] = found[0]
    return positions


def require_columns(
    source: str, names: list[str], width: int, options: TweetOptions
) -> dict[str, int]:
    positions = find_columns(names, width, options)
    listing = f"Its columns are {', '.join(names)}." if names else f"It has {width} columns."
    if "text" not in positions:
        raise InputError(
            f"{source} has no column {options.text_column or 'that is known to be the text'}. "
            f"{listing} Pass --text-column NAME_OR_POSITION, or --format lines if it is no table."
        )
    if options.author_column and "author" not in positions:
        raise InputError(f"{source} has no column {options.author_column}. {listing}")
    return positions


def _header(head: Head, options: TweetOptions) -> Header | None:
    stated = options.text_column
    by_name = TweetOptions(text_column=None if not stated or stated.isdecimal() else stated)

    def is_header(cells: list[str]) -> bool:
        # "Good morning, text" is a tweet: a header's names are short and not numbers.
        is_wordy = any(len(cell.split()) > 5 or cell.isdecimal() for cell in cells)
        return not is_wordy and "text" in find_columns(cells, len(cells), by_name)

    return head.find_header(is_header, head.separators("\t;|,") or [","], comments=False)


def _delimited(head: Head, options: TweetOptions) -> TweetLayout:
    header = _header(head, options) if options.header is not False else None
    if header and header.row.width == 1:  # one column: no separator is really there
        header = Header(Dialect("\t"), header.row)
    dialect = header.dialect if header else _dialect(head)
    rows = head.rows(dialect)
    if not header and options.header and rows:
        header = Header(dialect, rows[0])
    names = header.row.cells if header else []
    widths = Counter(row.width for row in rows).most_common(1)
    width = header.row.width if header else widths[0][0] if widths else 1
    if not header and not (options.text_column or "").isdecimal():
        names = [cell[:30] for cell in rows[0].cells] if rows else []
    positions = require_columns(head.file.name, names, width, options)
    if not header and options.header is None and _looks_like_header(head, dialect):
        raise InputError(
            f"{head.file.name}: the first row could be a header or a tweet. "
            "Pass --header or --no-header."
        )
    at = positions["text"]
    return DelimitedTweets(
        description=f"{dialect} tweets, text in column {names[at] if at < len(names) else at + 1}",
        start=head.start_after(header.row) if header else Start(),
        is_splittable=not any("\n" in cell for row in rows for cell in row.cells),
        dialect=dialect,
        positions=positions,
        header=tuple(names),
        width=width,
        has_authors="author" in positions,
    )


def _looks_like_header(head: Head, dialect: Dialect) -> bool:
    """Single words with no digit, above rows that have numbers or sentences."""
    first, *rest = head.rows(dialect)
    has_only_names = not any(re.search(r"[\d\s]", cell) for cell in first.cells)
    return has_only_names and any(re.search(r"[\d\s]", cell) for row in rest for cell in row.cells)


def _dialect(head: Head) -> Dialect:
    def steadiness(dialect: Dialect) -> int:
        widths = Counter(row.width for row in head.rows(dialect) if row.width > 1)
        return max(widths.values(), default=0)

    return max(map(Dialect, head.separators("\t;|,") or [","]), key=steadiness)


def _parquet(head: Head, options: TweetOptions) -> TweetLayout:
    schema = head.parquet_schema
    names = [column.name for column in schema]
    positions = require_columns(head.file.name, names, len(names), options)
    positions = {f: at for f, at in positions.items() if not pa.types.is_nested(schema[at].type)}
    if "text" not in positions:
        raise InputError(f"{head.file.name}: the text column does not hold text.")
    return ParquetTweets(
        description=f"Parquet tweets, text in column {names[positions['text']]}",
        parquet_columns=tuple(names[at] for at in positions.values()),
        fields=tuple(positions),
        has_authors="author" in positions,
    )
