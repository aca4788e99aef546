"""The parsers: one for each way that tweets are laid out in a file."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.files.cells import Dialect, read_cells
from tweetgraph.files.chunk import Chunk, Kind
from tweetgraph.files.json_lines import decode_json, json_fault, json_records
from tweetgraph.files.layout import Layout
from tweetgraph.text.read.api_json import NotATweet, Tweet, tweets_in
from tweetgraph.text.words import has_words

TWEETS = pa.schema([(name, pa.large_string()) for name in Tweet._fields])


def tweet_table(columns: dict[str, pa.Array | pa.ChunkedArray]) -> pa.Table:
    """Fill in the columns that a source lacks, and leave out blank tweets."""
    missing = pa.nulls(len(columns["text"]), pa.large_string())
    table = pa.table({name: columns.get(name, missing) for name in TWEETS.names}).cast(TWEETS)
    is_tweet = has_words(table["text"])
    return table if is_tweet.all() else table.filter(is_tweet)


@dataclass(frozen=True, kw_only=True)
class TweetLayout(Layout):
    has_authors: bool = False


@dataclass(frozen=True, kw_only=True)
class Lines(TweetLayout):
    def parse(self, chunk: Chunk) -> pa.Table:
        return tweet_table({"text": chunk.lines})


@dataclass(frozen=True, kw_only=True)
class DelimitedTweets(TweetLayout):
    dialect: Dialect
    positions: dict[str, int]
    header: tuple[str, ...]
    width: int

    def parse(self, chunk: Chunk) -> pa.Table:
        # With a second column beside the text, a repeated header is not a tweet that says "text".
        witness = int(self.positions["text"] == 0)
        cells = read_cells(chunk, self.dialect, [*self.positions.values(), witness])
        reason = (
            f"the row should have {self.width} cells. Text that holds the separator needs quotes"
        )
        cells.reject((cells.filled > self.width) | (cells.widths <= self.positions["text"]), reason)
        if len(self.header) > max(1, self.positions["text"]):
            is_text = pc.equal(cells.columns[0], self.header[self.positions["text"]])
            cells.drop(
                np.asarray(pc.and_(is_text, pc.equal(cells.columns[-1], self.header[witness])))
            )
        return tweet_table(dict(zip(self.positions, cells.columns, strict=False)))


@dataclass(frozen=True, kw_only=True)
class ParquetTweets(TweetLayout):
    fields: tuple[str, ...]

    def parse(self, chunk: Chunk) -> pa.Table:
        assert chunk.table is not None
        return tweet_table(dict(zip(self.fields, chunk.table.columns, strict=True)))


@dataclass(frozen=True, kw_only=True)
class JsonTweets(TweetLayout):
    """JSON Lines or, as a document, one JSON value that may follow an archive's `window... =`."""

    text_key: str | None = None
    author_key: str | None = None
    default_author: str | None = None

    def parse(self, chunk: Chunk) -> pa.Table:
        tweets: list[Tweet] = []
        for line, record in self._document(chunk) if self.is_document else json_records(chunk):
            try:
                found = list(tweets_in(record, self.text_key))
            except NotATweet as error:
                chunk.note(Kind.BAD, [line], str(error))
                continue
            if not found:
                chunk.note(Kind.NOTICE, [line], "this is a notice")
            if self.author_key and isinstance(record, dict) and self.author_key in record:
                author = record[self.author_key]
                found = [tweet._replace(author=author and str(author)) for tweet in found]
            tweets += found
        columns = {
            name: pa.array([tweet[at] for tweet in tweets], pa.large_string())
            for at, name in enumerate(Tweet._fields)
        }
        if self.default_author:
            columns["author"] = columns["author"].fill_null(self.default_author)
        return tweet_table(columns)

    @staticmethod
    def _document(chunk: Chunk) -> list[tuple[int, Any]]:
        try:
            value = decode_json(without_assignment(chunk.data)) if chunk.data else []
        except ValueError as error:
            line = error.lineno if isinstance(error, json.JSONDecodeError) else 1
            chunk.note(Kind.FATAL, [min(line, chunk.line_count) - 1], json_fault(error))
            return []
        return [(0, record) for record in (value if isinstance(value, list) else [value])]


def without_assignment(script: bytes) -> bytes:
    """An archive's .js file is JSON behind `window.YTD.tweets.part0 =`."""
    is_script = script.lstrip().startswith(b"window.")
    return script.partition(b"=")[2].rstrip(b"; \n") if is_script else script
