"""Parquet and ORC: files that store typed columns, in groups of rows that can be read apart."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy from pyarrow.orc import ORCFile

from tweetgraph.errors import InputError
from tweetgraph.sources.cells import Cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columns import Choice
from tweetgraph.sources.inputs import InputFile

FRAME = "DataFrame"
_CHUNK_BYTES = 16 << 20
_MOST_ROWS = 1 << 19


@dataclass(frozen=True)
class Footer:
    kind: str
    """Parquet, ORC or FRAME."""
    schema: pa.Schema
    """With each struct's fields as columns, such as user.name."""
    top_names: tuple[str, ...]
    rows: int
    groups: int

    def selecting(self, choice: Choice) -> Stored:
        positions = tuple(choice.positions.values())
        names = tuple(self.schema.names[at] for at in positions)
        is_nested = not set(names) <= set(self.top_names)
        types = tuple(self.schema[at].type for at in positions)
        return Stored(self.kind, names, positions, types, is_nested, self.rows, self.groups)


@dataclass(frozen=True)
class Stored:
    """What a task reads of such a file."""

    kind: str
    columns: tuple[str, ...]
    positions: tuple[int, ...]
    types: tuple[pa.DataType, ...]
    is_nested: bool
    rows: int = field(compare=False)
    groups: int = field(compare=False)
    _footers: list[Any] = field(default_factory=list, compare=False, init=False)
    """Kept once read, since it grows with the groups and each of them needs it. Naming its type
    here would import Parquet's library for every job."""

    def read(self, stream: pa.NativeFile, group: int) -> Iterator[pa.Table]:
        columns = list(self.columns)
        if self.kind == "Parquet":
            footer = next(iter(self._footers), None)
            file = pq.ParquetFile(stream, metadata=footer, buffer_size=1 << 20, pre_buffer=False)
            if not footer and self.groups > 1:
                self._footers.append(file.metadata)
            stored = file.metadata.row_group(group)
            parts = (stored.column(at) for at in range(stored.num_columns))
            size = sum(p.total_uncompressed_size for p in parts if p.path_in_schema in columns)
            rows, missing = rows_per_chunk(stored.num_rows, size), stored.num_rows
            batches = file.iter_batches(rows, [group], columns, use_threads=False)
        else:
            stripe = pa.table(ORCFile(stream).read_stripe(group, columns))
            batches = stripe.to_batches(rows_per_chunk(len(stripe), stripe.nbytes))
            missing = len(stripe)
        for batch in batches:
            missing -= len(batch)
            yield flattened(pa.table(batch)).select(columns)
        if missing:
            raise OSError("it has other rows than it declares, so it is damaged.")


def rows_per_chunk(rows: int, size: int) -> int:
    return max(1, min(_MOST_ROWS, rows // (size // _CHUNK_BYTES + 1) + 1))


def read_footer(file: InputFile, stream: BinaryIO, signature: bytes) -> Footer | None:
    """None for a file of another kind."""
    kind = "Parquet" if file.suffix == ".parquet" or signature.startswith(b"PAR1\x15") else "ORC"
    try:
        if kind == "Parquet":
            parquet = pq.read_metadata(stream)
            schema = parquet.schema.to_arrow_schema()
            return Footer(kind, *_described(schema), parquet.num_rows, parquet.num_row_groups)
        if file.suffix == ".orc" or (signature.startswith(b"ORC") and _ends_as_orc(stream)):
            stored = ORCFile(stream)
            return Footer(kind, *_described(stored.schema), stored.nrows, stored.nstripes)
    except pa.ArrowException, OSError, UnicodeError:
        raise InputError(f"{file.name} is not {kind}, or is cut short.") from None
    return None


def flattened(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _described(schema: pa.Schema) -> tuple[pa.Schema, tuple[str, ...]]:
    has_structs = any(pa.types.is_struct(kind) for kind in schema.types)
    return flattened(schema.empty_table()).schema if has_structs else schema, tuple(schema.names)


def _ends_as_orc(stream: BinaryIO) -> bool:
    """A text file may start with those three letters too."""
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - 5))
    return stream.read(4) == b"\x03ORC"


def stored_cells(chunk: Chunk, choice: Choice, *, is_exact: bool = False) -> Cells:
    assert chunk.table is not None
    columns = dict(zip(choice.positions, chunk.table.columns, strict=True))
    cells = Cells(chunk, columns, np.arange(len(chunk.table)), is_exact=is_exact)
    return cells.with_constants(choice.constants)
