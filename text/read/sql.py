"""Run DuckDB's own functions on one column, in the calling thread and with no files or network."""

import threading
from typing import Any

import pyarrow as pa
lazy import duckdb

from tweetgraph.kernels.compiled import joined

_BATCH_BYTES = 512 << 10  # so that a batch of parsed JSON stays in the cache
_local = threading.local()
_SETTINGS = {
    "threads": 1,
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    "arrow_large_buffer_size": True,
}


class Rejected(ValueError):
    """DuckDB could not take one of the values, or an argument."""


def evaluate(expression: str, column: pa.Array, *arguments: Any) -> pa.Array:
    """The expression's value for each row, where `x` is the column and ? an argument."""
    if not hasattr(_local, "connection"):
        _local.connection = duckdb.connect(config=dict(_SETTINGS))
        _local.connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    connection = _local.connection
    # As a bare stream, or DuckDB would scan it through Arrow's datasets and their thread pool.
    table = pa.table({"x": column})
    batches = table.to_batches(len(column) * _BATCH_BYTES // (column.nbytes + 1) + 1)
    connection.register("given", pa.Table.from_batches(batches, table.schema).__arrow_c_stream__())
    try:
        rows = connection.sql(f"SELECT {expression} FROM given", params=list(arguments))
        return joined(rows.to_arrow_table().column(0))
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except (duckdb.Error, pa.ArrowInvalid, OSError) as error:
        raise Rejected(str(error).partition("\n")[0]) from None
    finally:
        connection.unregister("given")
