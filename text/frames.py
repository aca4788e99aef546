"""Tweets to and from a DataFrame."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import DataFrame

from tweetgraph.errors import InputError
from tweetgraph.files.splits import Key
from tweetgraph.parts import Parts
from tweetgraph.result import Result
from tweetgraph.session import Session
from tweetgraph.spark.frames import frame_parts
from tweetgraph.text.read.formats import TweetOptions, require_columns
from tweetgraph.text.read.layouts import tweet_table
from tweetgraph.text.tweets import Tweets, in_order

T = TypeVar("T")


class FrameTweets(Tweets):
    """A frame's rows, in its own order: by partition, then by position."""

    def __init__(self, session: Session, frame: DataFrame, options: TweetOptions) -> None:
        self.session, self.workers = session, session.executors
        names = ["text"] if len(frame.columns) == 1 and not options.text_column else frame.columns
        positions = require_columns("The DataFrame", names, len(names), options)
        self.frame = frame.select(
            [frame[at].cast("string").alias(f) for f, at in positions.items()]
        )

    def digest(self, function: Callable[[pa.Table], T]) -> Parts[tuple[Key, T]]:
        def digested(tables: Iterator[pa.Table]) -> Iterator[tuple[Key, T]]:
            task = TaskContext.get()
            assert task is not None
            for number, table in enumerate(tables):
                columns = dict(zip(table.column_names, table.columns, strict=True))
                yield (0, task.partitionId(), number), function(tweet_table(columns))

        return frame_parts(self.session, self.frame, digested).keep()

    def require_authors(self) -> None:
        if "author" not in self.frame.columns:
            raise InputError("The DataFrame has no author column. Name it with author_column.")


def numbered(tweets: Tweets) -> Result:
    """The tweets themselves, with their numbers from 1."""
    tables, keys = in_order(tweets, lambda table: table)
    sizes = tables.map(lambda item: len(item[1])).collect()
    before = dict(zip(keys, accumulate(sizes, initial=0), strict=False))

    def with_numbers(item: tuple[Key, pa.Table]) -> pa.Table:
        key, table = item
        # A line keeps its line end inside the readers.
        table = table.set_column(0, "text", pc.utf8_rtrim(table["text"], "\n"))
        return table.add_column(0, "tweet", pa.array(np.arange(len(table)) + before[key] + 1))

    return Result(tables.map(with_numbers))
