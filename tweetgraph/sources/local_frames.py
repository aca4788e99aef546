"""A pandas, Polars or Arrow table in this process. Only the columns in use are converted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import narwhals as nw
import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.session import Session
from tweetgraph.sources.columnar import flattened, rows_per_chunk
from tweetgraph.sources.frames import Frame, Selection

_SAMPLE_ROWS = 100


class LocalFrame(Frame):
    def __init__(self, name: str, frame: nw.DataFrame[Any]) -> None:
        self.name = name
        self._fields = [field for column in frame.iter_columns() for field in _fields(column)]
        self.schema = pa.schema([field for field, _ in self._fields])

    def select(self, session: Session, positions: Sequence[int], room: float) -> Selection:
        chosen = [self._fields[at] for at in positions]
        columns = session.threads.spread(chosen).map(lambda pair: self._column(*pair)).collect()
        table = pa.table(columns, [field.name for field, _ in chosen])
        step = rows_per_chunk(len(table), table.nbytes)
        slices = [table.slice(start, step) for start in range(0, max(1, len(table)), step)]
        return Selection(table.nbytes, len(table), slices)

    def _column(self, field: pa.Field, series: nw.Series[Any]) -> pa.ChunkedArray:
        if (table := _as_arrow(series)) is None:
            raise InputError(
                f"{self.name}: column {field.name} mixes kinds of value, such as numbers and "
                "text. Make them all one kind."
            )
        column = table[field.name]
        if pa.types.is_unsigned_integer(column.type):
            with suppress(pa.ArrowInvalid):  # larger ids are read as text, as in a file
                return column.cast(pa.int64())
        return pa.chunked_array(map(_plain, column.chunks)) if column.num_chunks else column


def _fields(series: nw.Series[Any]) -> Iterator[tuple[pa.Field, nw.Series[Any]]]:
    # pandas knows only by its values what a column of objects holds.
    sample = series if series.dtype == nw.Object else series.head(_SAMPLE_ROWS)
    if (table := _as_arrow(sample)) is None:
        table = pa.table({str(series.name): pa.nulls(0)})
    for field in table.schema:
        is_text = series.dtype == nw.String
        yield field.with_type(pa.large_string()) if is_text else field, series


def _as_arrow(series: nw.Series[Any]) -> pa.Table | None:
    try:
        return flattened(pa.table({str(series.name): series.to_arrow()}))
    except pa.ArrowException, OverflowError, UnicodeError:
        return None


def _plain(values: pa.Array) -> pa.Array:
    """Few of Arrow's functions take categories or string views."""
    if pa.types.is_dictionary(values.type):
        return _plain(values.dictionary).take(values.indices)
    return values.cast(pa.large_string()) if pa.types.is_string_view(values.type) else values
