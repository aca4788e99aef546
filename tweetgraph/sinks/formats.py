"""Encode a table as the bytes of one output format. Runs in parallel, a table at a time."""

import json
from dataclasses import dataclass
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from tweetgraph.kernels.compiled import holding_any, joined, unpack_strings
from tweetgraph.sources.options import FORMULA


@dataclass(frozen=True)
class Encoded:
    data: bytes
    guarded: int = 0
    """How many cells got an apostrophe."""


def header(suffix: str, names: list[str]) -> bytes:
    separator = {".tsv": "\t", ".csv": ","}.get(suffix)
    return f"{separator.join(names)}\n".encode() if separator else b""


def encode(table: pa.Table, suffix: str) -> Encoded:
    if suffix == ".parquet":
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink)
        return Encoded(sink.getvalue().to_pybytes())
    if not len(table):
        return Encoded(b"")
    if suffix == ".jsonl":
        return Encoded(_json_lines(table))
    separator = "," if suffix == ".csv" else "\t"
    # .txt has no quoting of its own, so only what would break its rows is quoted.
    needs_quotes = b"\t\r\n" if suffix == ".txt" else f'{separator}"\r\n'.encode()
    cells, guarded = [], 0
    for column in map(joined, table.columns):
        if pa.types.is_nested(column.type):
            column = _as_json(column)
        if _is_text(column):
            column = as_text(column)
            if suffix == ".csv":
                is_formula = pc.match_substring_regex(column, f"^{FORMULA}")
                guarded += is_formula.true_count
                column = pc.if_else(is_formula, concat("'", column), column)
            if (is_awkward := holding_any(column, needs_quotes)).any():
                quoted = concat('"', pc.replace_substring(column, '"', '""'), '"')
                column = pc.if_else(is_awkward, quoted, column)
        cells += [as_text(column).fill_null(""), separator]
    return Encoded(to_bytes(concat(*cells[:-1], "\n")), guarded)


def row_sizes(table: pa.Table) -> pa.Array:
    """About how many bytes each row takes as text."""
    lengths = (pc.binary_length(as_text(joined(c))).fill_null(0) for c in table.columns)
    return pc.add(reduce(pc.add, lengths), table.num_columns)


def as_text(column: pa.Array) -> pa.Array:
    """A time as ISO 8601 in UTC, and a list as JSON."""
    if pa.types.is_nested(column.type):
        return _as_json(column)
    if not pa.types.is_timestamp(column.type):
        return column.cast(pa.large_string())
    in_utc = column.cast(pa.timestamp(column.type.unit)).cast(pa.large_string())
    return pc.replace_substring_regex(in_utc, r" (.{8})(?:\.0+$|(\.\d+))?", r"T\1\2Z")


def _json_lines(table: pa.Table) -> bytes:
    pieces: list[pa.Array | str] = []
    for name, column in zip(table.column_names, map(joined, table.columns), strict=True):
        opening = "," if pieces else "{"
        pieces += [f"{opening}{json.dumps(name)}:", _as_json(column).fill_null("null")]
    return to_bytes(concat(*pieces, "}\n"))


def _as_json(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        lists = column.cast(pa.large_list(column.type.value_type))
        items = _as_json(lists.values).fill_null("null")
        texts = pa.LargeListArray.from_arrays(lists.offsets.to_numpy(), items, mask=lists.is_null())
        return concat("[", pc.binary_join(texts, pa.scalar(",", pa.large_string())), "]")
    values = as_text(column)
    if pa.types.is_floating(column.type):  # JSON has no NaN or infinity
        return pc.if_else(pc.is_finite(column), values, None)
    if not (_is_text(column) or pa.types.is_temporal(column.type)):
        return values
    needs_escapes = pc.match_substring_regex(values, r'["\\\x00-\x1f]').fill_null(False)
    awkward = values.filter(needs_escapes).to_pylist()
    escaped = [json.dumps(text, ensure_ascii=False)[1:-1] for text in awkward]
    values = pc.replace_with_mask(values, needs_escapes, pa.array(escaped, values.type))
    return concat('"', values, '"')


def _is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())


def concat(*pieces: pa.Array | str) -> pa.Array:
    typed = (pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*pieces, ""))
    return pc.binary_join_element_wise(*typed)


def to_bytes(lines: pa.Array) -> bytes:
    data, offsets = unpack_strings(lines)
    return data[offsets[0] : offsets[-1]].tobytes()
