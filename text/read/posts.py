"""Make the one table of posts from any origin's records, with only the columns that are wanted."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import ways_out
from tweetgraph.kernels.compiled import Vector
from tweetgraph.sources.cells import mask
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.layout import Layout
from tweetgraph.text.read.options import Request
from tweetgraph.text.read.origin import LIST_COLUMNS, USER_COLUMNS, Origin
from tweetgraph.text.read.records import TEXT, TEXTS, Records, TableRecords, either, where, without
from tweetgraph.text.read.times import TIME, Times, parse_times
from tweetgraph.text.repeats import PRINT_COLUMNS, fingerprint_columns

ALL_COLUMNS = ("text", *USER_COLUMNS, "id", "time", "lang", "key", *LIST_COLUMNS)
_DAY_OR_MONTH = ways_out(
    {
        "the day comes first": "pass --time-format such as '%d/%m/%Y %H:%M'",
        "the month does": "pass --time-format such as '%m/%d/%Y %H:%M'",
    }
)


@dataclass(frozen=True, kw_only=True)
class PostLayout(Layout):
    request: Request = field(default_factory=Request)
    labels: tuple[tuple[str, str], ...] = ()
    """The user's name for its column of authors and of times, for those that it has."""
    text_share: float = field(default=1, compare=False)
    """About how much of the file, unpacked, is the posts' text."""

    def reading(self, request: Request) -> Self:
        return replace(self, request=request)


def schema_of(request: Request) -> pa.Schema:
    kinds = {"time": TIME, **dict.fromkeys(LIST_COLUMNS, TEXTS)}
    prints = [(name, pa.int64()) for name in PRINT_COLUMNS] if request.finds_repeats else []
    names = dict.fromkeys(("text", *request.columns))
    return pa.schema([(name, kinds.get(name, TEXT)) for name in names] + prints)


@lru_cache(maxsize=64)
def fields_used(origin: Origin, columns: tuple[str, ...], is_table: bool) -> dict[str, Any]:
    records = TableRecords({}, 0, is_exact=False) if is_table else Records()
    posts = items.records if (items := origin.posts(records)) else records
    origin.left_out(posts)
    for column in columns:
        origin.read(column, posts)
    return records.shape


@lru_cache(maxsize=64)
def labels_of(origin: Origin, is_table: bool) -> tuple[tuple[str, str], ...]:
    always = fields_used(origin, (), is_table)
    used = {name: fields_used(origin, (name,), is_table) for name in ("author", "time")}
    stated = dict(origin.stated)
    return tuple((name, stated.get(name, name)) for name in used if used[name] != always)


def read_posts(
    origin: Origin,
    posts: Records,
    request: Request,
    chunk: Chunk,
    lines: Vector,
    is_foreign: Callable[[dict[str, pa.Array]], Vector] | None = None,
) -> tuple[pa.Table, Vector, Vector]:
    """The table, the record that each row came from, and which records are of this origin.

    `lines` has each record's line. `is_foreign` tells by their columns those of another origin.
    """
    schema, size = schema_of(request), len(posts)
    columns = {}
    for name in request.needed:
        if (column := origin.read(name, posts)) is not None:
            columns[name] = _as_users(column) if name in USER_COLUMNS else column
    columns.setdefault("text", pa.nulls(size, TEXT))

    is_kept = np.ones(size, bool)
    for reason, is_left_out in origin.left_out(posts).items():
        chunk.left_out[reason] += int(np.count_nonzero(is_kept & mask(is_left_out)))
        is_kept &= ~mask(is_left_out)
    is_own = ~is_kept | ~is_foreign(columns) if is_foreign else np.ones(size, bool)
    is_kept &= is_own

    has_ids = request.finds_repeats and "id" in columns and columns["id"].null_count < size
    if "time" in request.columns or request.cuts_by_time or has_ids:
        written = columns.get("time", pa.nulls(size, TEXT))
        times = parse_times(written, request.time_format)
        if has_ids:
            columns |= fingerprint_columns(columns, times.values, written)
        if "time" in request.columns or request.cuts_by_time:
            columns["time"] = _resolved(times, request, chunk, lines, is_kept)
    if request.cuts_by_time:
        is_kept &= _is_in_period(
            columns["time"], request, chunk, lines, is_kept & ~times.is_doubtful
        )

    arrays = [columns[f.name] if f.name in columns else pa.nulls(size, f.type) for f in schema]
    table = pa.table(arrays, schema=schema)
    return table if is_kept.all() else table.filter(is_kept), np.flatnonzero(is_kept), is_own


def _as_users(column: pa.Array) -> pa.Array:
    """A list or an object is never a user, and neither is `[deleted]`."""
    if column.null_count == len(column):
        return column
    is_bracketed = pc.or_(pc.starts_with(column, "["), pc.starts_with(column, "{"))
    return without(
        where(pc.invert(is_bracketed), column) if is_bracketed.true_count else column, ""
    )


def _resolved(
    times: Times, request: Request, chunk: Chunk, lines: Vector, is_kept: Vector
) -> pa.Array:
    if times.day_first is None or times.month_first is None:
        return times.values
    if request.is_day_first is not None:
        return either(times.day_first if request.is_day_first else times.month_first, times.values)
    by_day, by_month = mask(times.day_first.is_valid()), mask(times.month_first.is_valid())
    chunk.counts.update(day_first=int((by_day & ~by_month).sum()))
    chunk.counts.update(month_first=int((by_month & ~by_day).sum()))
    reason = "the date could have its day or its month first, and no other row shows which"
    chunk.note(Kind.DOUBTFUL_TIME, lines[times.is_doubtful & is_kept], reason, _DAY_OR_MONTH)
    return times.values


def _is_in_period(
    times: pa.Array, request: Request, chunk: Chunk, lines: Vector, is_judged: Vector
) -> Vector:
    has_time = mask(times.is_valid())
    chunk.note(
        Kind.BAD,
        lines[is_judged & ~has_time],
        "the time is missing or cannot be read",
        ways_out(
            {
                "it is elsewhere, or written another way": "pass --time-column or --time-format",
                "a few posts have none": "pass --skip-bad-lines",
            }
        ),
    )
    is_inside = has_time.copy()
    for bound, compare in ((request.since, pc.greater_equal), (request.until, pc.less)):
        if bound:
            is_inside &= mask(compare(times, pa.scalar(bound, TIME)))
    chunk.left_out["outside_period"] += int(np.count_nonzero(is_judged & has_time & ~is_inside))
    return is_inside
