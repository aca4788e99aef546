"""Let executors read URIs where they lie, through Spark's own readers, for the same parsers.

Files that Spark would misread or pass over take the slower way: a copy made by the driver.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

from tweetgraph.kernels.compiled import unpack_strings
from tweetgraph.session import Session
from tweetgraph.sources.splits import Digest, Piece, Source, Split, parse_split
from tweetgraph.spark.sql_types import quoted, spark_type
from tweetgraph.workers.executors import SparkParts
from tweetgraph.workers.parts import Parts


def is_readable_by_spark(source: Source) -> bool:
    file, layout = source.file, source.layout
    # Spark hides names that start with _ or a dot, and takes brackets for a glob.
    has_usual_name = not re.search(r"/[_.][^/]*$|[][{}*?\\]", file.name)
    is_unpackable = not file.compression or file.name.endswith((".gz", ".bz2"))
    if layout.stored:
        is_flat = layout.stored.kind == "Parquet" and not layout.stored.is_nested
        return has_usual_name and is_flat and all(map(spark_type, layout.stored.types))
    is_lines = not (layout.multiline_separator or layout.document) and file.encoding == "utf-8"
    return has_usual_name and is_unpackable and is_lines and layout.start.offset < 1 << 16


def spark_pieces[T](
    session: Session, sources: dict[int, Source], skip: bool, digest: Digest[T], _keys: object
) -> Parts[Piece[T]]:
    numbers = {source.file.name: number for number, source in sources.items()}

    def parse(tables: Iterator[pa.Table]) -> Iterator[Piece[T]]:
        for (uri, start, length), runs in groupby(_runs(tables), key=lambda run: run[0]):
            number = numbers[unquote(uri)]
            source = sources[number]
            end = start + length if start + length < source.file.size else None
            contents: Iterator[bytes | pa.Table] = (rows for _, rows in runs)
            if not source.layout.stored:
                contents = _buffers(contents, source.layout.start.line if start == 0 else 0)
            yield from parse_split(
                Split(number, source, start, end, length), contents, digest, skip
            )

    def columns_of(source: Source) -> list[tuple[str, str]]:
        if not (stored := source.layout.stored):
            return []
        types = map(str, map(spark_type, stored.types))
        return list(zip(map(quoted, stored.columns), types, strict=True))

    place = [F.col(f"_metadata.file_{name}") for name in ("path", "block_start", "block_length")]
    executors, rdds = session.classic_executors, []
    for columns, alike in groupby(sorted(sources.values(), key=columns_of), key=columns_of):
        uris = [source.file.name for source in alike]
        if columns:
            # Left to itself Spark takes one file's types for all, and minds unused columns too.
            reader = session.spark.read.schema(", ".join(map(" ".join, columns)))
            frame = reader.parquet(*uris).select(*place, *(name for name, _ in columns))
        else:
            # As binary, because the parser must see bytes that are not UTF-8 as they are.
            frame = session.spark.read.text(uris).select(*place, F.col("value").cast("binary"))
        rdds.append(executors.from_frame(frame, parse).rdd)
    return SparkParts(executors, executors.context.union(rdds))


def _runs(tables: Iterator[pa.Table]) -> Iterator[tuple[tuple[str, int, int], pa.Table]]:
    """Spark packs several blocks into a partition. Yield each run of rows with its block."""
    for table in tables:
        paths, starts = table.column(0), table.column(1)
        changes = pc.or_(pc.not_equal(paths[1:], paths[:-1]), pc.not_equal(starts[1:], starts[:-1]))
        cuts = [0, *(np.flatnonzero(changes.to_numpy()) + 1), len(table)]
        for first, end in pairwise(cuts):
            path, start, length = (table.column(index)[first].as_py() for index in range(3))
            yield (path, start, length), table[first:end].select(range(3, table.num_columns))


def _buffers(tables: Iterator[pa.Table], lines_to_skip: int) -> Iterator[bytes]:
    for table in tables:
        ended = pc.binary_join_element_wise(table.column(0)[lines_to_skip:], b"", b"\n")
        lines_to_skip = max(0, lines_to_skip - len(table))
        if len(ended):
            data, offsets = unpack_strings(ended.combine_chunks().view(pa.string()))
            yield data[offsets[0] : offsets[-1]].tobytes()
