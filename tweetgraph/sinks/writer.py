"""Write a result at a path. Workers encode; only the driver writes, so retries do no harm."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.output import FILE_FORMATS, GRAPH_FORMATS
from tweetgraph.result import Result
from tweetgraph.sinks.formats import Encoded, encode, header, row_sizes
from tweetgraph.sinks.graph_files import write_graph
from tweetgraph.sinks.target import mark_as_ours
from tweetgraph.workers.parts import Parts


@dataclass
class Written:
    rows: int = 0
    guarded: int = 0


def write_result(result: Result, path: Path, suffix: str, shards: int | None = None) -> Written:
    if result.links and suffix in GRAPH_FORMATS:
        write_graph(users := result.table(), result.links, path, suffix)
        return Written(len(users))
    tables = result.tables_for(suffix)
    if suffix in FILE_FORMATS:
        return _write_file(tables, path, suffix)
    path.mkdir()
    if shards:
        written = _write_shards(tables, path, suffix, shards)
    else:
        written = _write_parts(tables, path, suffix or ".tsv")
    mark_as_ours(path)
    return written


def _encoded(tables: Parts[pa.Table], suffix: str) -> Iterator[tuple[bytes, int, Encoded]]:
    return tables.map(
        lambda t: (header(suffix, t.column_names), len(t), encode(t, suffix))
    ).stream()


def _write_file(tables: Parts[pa.Table], path: Path, suffix: str) -> Written:
    written = Written()
    with path.open("wb") as file:
        for index, (heading, rows, encoded) in enumerate(_encoded(tables, suffix)):
            file.writelines([heading if index == 0 else b"", encoded.data])
            written.rows += rows
            written.guarded += encoded.guarded
    return written


def _write_parts(tables: Parts[pa.Table], folder: Path, suffix: str) -> Written:
    written, numbers = Written(), count()
    for index, (heading, rows, encoded) in enumerate(_encoded(tables, suffix)):
        if rows or index == 0:
            _part(folder, next(numbers), suffix).write_bytes(heading + encoded.data)
            written.rows += rows
    return written


def _part(folder: Path, index: int, suffix: str) -> Path:
    return folder / f"part-{index:05}{suffix or '.tsv'}"


def _write_shards(tables: Parts[pa.Table], folder: Path, suffix: str, shards: int) -> Written:
    """Cut sorted rows into files of equal size. They have no header, so that they can be joined."""

    def first_row(table: pa.Table) -> object:
        return tuple(column[0].as_py() for column in table.columns)

    def measure(table: pa.Table) -> list[tuple[object, int]]:
        return [(first_row(table), pc.sum(row_sizes(table)).as_py())] if len(table) else []

    sizes = dict(tables.flat_map(measure).collect())
    *before, total = accumulate(sizes.values(), initial=0)
    bytes_before = dict(zip(sizes, before, strict=True))

    def cut(table: pa.Table) -> Iterator[tuple[int, int, Encoded | pa.Table]]:
        if len(table):
            lengths = row_sizes(table).to_numpy()
            middles = bytes_before[first_row(table)] + np.cumsum(lengths) - lengths / 2
            numbers = (middles * shards / total).astype(np.int64)
            for number, first, rows in zip(*np.unique(numbers, True, False, True), strict=True):
                piece = table.slice(first, rows)
                yield int(number), len(piece), piece if suffix else encode(piece, ".tsv")

    written = Written()
    pieces = tables.flat_map(cut).stream()
    piece = next(pieces, None)
    empty = [tables.map(lambda table: table.schema).collect()[0].empty_table()] if suffix else []
    for number in range(shards):
        held = []  # Parquet cannot be appended to, so a shard's tables wait for the last
        with _part(folder, number, suffix).open("wb") as file:
            while piece and piece[0] == number:
                written.rows += piece[1]
                if isinstance(piece[2], Encoded):
                    file.write(piece[2].data)
                else:
                    held.append(piece[2])
                piece = next(pieces, None)
            if suffix:
                file.write(encode(pa.concat_tables(empty + held), suffix).data)
    return written
