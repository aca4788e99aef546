"""Share out values so that equal ones meet, for a shuffle."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from tweetgraph.kernels.compiled import Vector, groups, unpack_strings
from tweetgraph.kernels.interning import MIX, fingerprints


def rows_by_hash(values: pa.Array | pa.ChunkedArray, count: int) -> Iterator[tuple[int, Vector]]:
    """The rows of integers or strings in that many numbered groups."""
    if values.type == pa.int64():
        hashes = values.to_numpy().view(np.uint64) * MIX
    else:
        data, offsets = unpack_strings(values)
        hashes = fingerprints(data, offsets[:-1], offsets[1:], 0)
    return groups(((hashes >> np.uint64(32)) % count).astype(np.int32), count)


def table_by_hash(table: pa.Table, column: str, count: int) -> Iterator[tuple[int, pa.Table]]:
    for number, rows in rows_by_hash(table[column], count) if len(table) else ():
        yield number, table.take(rows)
