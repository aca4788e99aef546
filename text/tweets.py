"""Posts in order, from files or a DataFrame, as the text jobs take them."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.session import Session
from tweetgraph.sources.columns import Columns
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.frames import Frame, Input
from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.pieces import detect_all
from tweetgraph.sources.scan import Outgrown, Scan, describe, frame_source, scan, within
from tweetgraph.sources.splits import Digest, Source
from tweetgraph.text.formats import mastodon_export, twitter_archive
from tweetgraph.text.read.detect import detect_posts
from tweetgraph.text.read.options import Request, TweetOptions
from tweetgraph.text.read.posts import ALL_COLUMNS, PostLayout, schema_of
from tweetgraph.text.read.tables import typed_layout
from tweetgraph.text.repeats import Distinct, Prints, SeenPosts, drop_own_repeats, later_copies
from tweetgraph.text.words import has_words
from tweetgraph.workers.parts import Key, Parts, Shared, Workers

MEMORY_PER_BYTE = 6  # if no word repeats
WORDS = ("text",)


class _Digested[T](NamedTuple):
    value: T
    distinct: Distinct | None
    wordless: int


class Tweets:
    def __init__(
        self, session: Session, given: Input, options: TweetOptions, *, keep: bool = False
    ) -> None:
        """Each chunk is digested as it is read, and its text is not held, unless `keep` asks."""
        self.session, self.options, self._keeps = session, options, keep
        self.workers: Workers = session.threads
        """Those that hold the last digest."""
        self.left_out: Counter[str] = Counter()
        """What gave no tweet, by the summary's names for it."""
        self.earlier: SeenPosts | None = None
        """The posts that a stream has counted. Reading then leaves the new ones in `prints`."""
        self.prints: list[Prints] = []
        self._kept: tuple[Parts[tuple[Key, pa.Table]], Workers] | None = None
        self.detected: list[tuple[InputFile | Frame, PostLayout]]
        if isinstance(given, Frame):
            self.passed_over, self.detected = set(), [(given, _frame_layout(given, options))]
            return
        self.passed_over = not_posts(file.name for file in given)
        wanted = (file for file in given if file.name not in self.passed_over)
        with session.progress.phase("load", "Reading tweets"):
            files = list(detect_all(wanted, partial(detect_posts, session, options)))
        self.detected = [*files]
        if files:
            session.say(f"Reading {describe([Source(*pair) for pair in files])}.")

    @property
    def layouts(self) -> dict[str, PostLayout]:
        """By the name of each input that is not empty."""
        return {i.name: layout for i, layout in self.detected if isinstance(i, Frame) or i.size}

    def _scan[T](self, request: Request, digest: Digest[T]) -> Scan[T]:
        session, skip = self.session, self.options.skip_bad_lines
        room, sources, text_bytes = session.room_for_threads, [], 0.0
        for given, detected in self.detected:
            layout = detected.reading(request)
            if isinstance(given, Frame):
                sources.append(frame_source(given, layout, session, room / MEMORY_PER_BYTE))
            else:
                sources.append(Source(given, layout))
            text_bytes += sources[-1].file.likely_size * layout.text_share
        if self.workers is session.threads:  # once on executors, a later digest is there too
            self.workers = session.workers(MEMORY_PER_BYTE * text_bytes)
        if self.workers is session.threads:
            try:
                guarded = within(room, _memory_for, digest)
                return scan(session, self.workers, sources, guarded, skip_bad_lines=skip)
            except Outgrown:
                session.say("The input is larger than it looked, so executors read it.")
                self.workers = session.executors
        return scan(session, self.workers, sources, digest, skip_bad_lines=skip)

    def digest[T](
        self,
        function: Callable[[pa.Table], T],
        columns: tuple[str, ...] = WORDS,
        *,
        by_time: bool = False,
    ) -> Parts[tuple[Key, T]]:
        """Keep what `function` makes of each table of posts. The keys give their order.

        Posts with no words are there only if `retweet_of` is asked for, since they may be edges.
        With `by_time`, one whose time cannot be read is a bad line.
        """
        if by_time or not self._keeps:
            return self._read(function, columns, by_time)
        if self._kept is None:
            self._kept = self._read(lambda table: table, ALL_COLUMNS, False), self.workers
        kept, self.workers = self._kept

        def digested(item: tuple[Key, pa.Table]) -> tuple[Key, T]:
            return item[0], function(_usable(item[1], columns))

        return kept.map(digested).keep()

    def _read[T](
        self, function: Callable[[pa.Table], T], columns: tuple[str, ...], by_time: bool
    ) -> Parts[tuple[Key, T]]:
        options = self.options
        request = Request(
            columns, *options.period, options.time_format, not options.keep_duplicates, by_time
        )
        if request.cuts_by_time:
            self.require("time")
        earlier = self.earlier

        def prepared(table: pa.Table) -> _Digested[pa.Table]:
            usable = _usable(table, columns)
            wordless = len(table) - len(usable)
            if not request.finds_repeats:
                return _Digested(usable, None, wordless)
            return _Digested(*drop_own_repeats(usable, earlier), wordless)

        def digested(_: Key, table: pa.Table) -> _Digested[T]:
            posts, distinct, wordless = prepared(table)
            return _Digested(function(posts), distinct, wordless)

        with self.session.progress.phase("load", "Reading tweets"):
            found = self._with_dates_resolved(request, digested)
            self.left_out = found.account([Kind.BAD], skip=options.skip_bad_lines)
            counts = found.values.map(lambda item: _counted(item[1])).collect()
            self.left_out += sum(counts, Counter(files_passed_over=len(self.passed_over)))
            values = found.values.map(lambda item: (item[0], item[1].value))
            if not request.finds_repeats:
                return values
            chunks = found.values.flat_map(
                lambda i: [(i[0], i[1].distinct)] if i[1].distinct else []
            )
            if earlier is not None:
                self.prints = chunks.map(lambda item: item[1].prints).collect()
            if not (later := later_copies(self.workers, chunks)):
                return values
            self.left_out["repeats"] += sum(
                int(np.bitwise_count(bits).sum()) for bits in later.values()
            )
            shared, redone = self.share(later), set(later)

            def digested_again(key: Key, table: pa.Table) -> T:
                posts = prepared(table).value
                return function(
                    posts.filter(np.unpackbits(shared.value[key], count=len(posts)) == 0)
                )

            unchanged = values.flat_map(lambda item: [] if item[0] in redone else [item])
            return unchanged.union(found.again(digested_again, redone))

    def _with_dates_resolved[T](self, request: Request, digest: Digest[T]) -> Scan[T]:
        """Read again if 03/04/2024 had to wait for a row such as 13/04/2024."""
        found = self._scan(request, digest)
        if not (doubtful := found.first(Kind.DOUBTFUL_TIME)):
            return found
        counts = sum((report.counts for report in found.reports), Counter())
        if bool(counts["day_first"]) == bool(counts["month_first"]):
            if request.cuts_by_time:
                raise doubtful.error()
            return found
        found.pieces.release()
        return self._scan(replace(request, is_day_first=bool(counts["day_first"])), digest)

    def share[T](self, value: T) -> Shared[T]:
        """For a later digest, which runs where the last did."""
        return self.session.enter_context(self.workers.share(value))

    def require(self, column: str) -> None:
        for name, layout in self.layouts.items():
            if column not in dict(layout.labels):
                raise InputError(
                    f"{name} has no {column} column. Use a format that has one, and name it with "
                    f"--{column}-column."
                )

    @property
    def author_columns(self) -> list[str]:
        return sorted({dict(each.labels).get("author", "author") for each in self.layouts.values()})


def _usable(table: pa.Table, columns: tuple[str, ...]) -> pa.Table:
    if "retweet_of" in columns or (is_tweet := has_words(table["text"])).all():
        return table
    return table.filter(is_tweet)


def _counted[T](digested: _Digested[T]) -> Counter[str]:
    repeats = digested.distinct.dropped if digested.distinct else 0
    return Counter(posts_without_text=digested.wordless, repeats=repeats)


def in_order[T](
    tweets: Tweets, function: Callable[[pa.Table], T], columns: tuple[str, ...] = WORDS
) -> tuple[Parts[tuple[Key, T]], list[Key]]:
    """At least one digest, in the tweets' order, and their keys."""
    digests = tweets.digest(function, columns)
    keys = digests.map(lambda item: item[0]).collect()
    if not keys:
        nothing = function(schema_of(Request(columns)).empty_table())
        return tweets.workers.spread([((0, 0, 0), nothing)]), [(0, 0, 0)]
    if keys != sorted(keys):  # Spark's own readers order their splits by size
        places = {key: place for place, key in enumerate(sorted(keys))}
        placed = digests.map(lambda item: (places[item[0]], item)).shuffle(len(keys))
        digests = placed.flat_map(iter).keep()
    return digests, sorted(keys)


def not_posts(names: Iterable[str]) -> set[str]:
    """The rest of an archive's files, which are never opened."""
    names = list(names)
    return twitter_archive.other_files(names) | mastodon_export.other_files(names)


def _frame_layout(frame: Frame, options: TweetOptions) -> PostLayout:
    is_only_text = len(frame.schema) == 1 and not options.text_column
    columns = Columns.named(frame.name, ["text"]) if is_only_text else frame.columns
    return replace(typed_layout(columns, options, frame.footer), text_share=1)


def _memory_for(tweets: pa.Table) -> float:
    return MEMORY_PER_BYTE * (pc.sum(pc.binary_length(tweets["text"])).as_py() or 0)
