"""Decode JSON, a line or a document at a time, with a limit on its depth."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pyarrow.json as arrow_json

from tweetgraph.kernels.compiled import Vector, byte_vector, kernel
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.faults import Kind

MAX_DEPTH = 100


@kernel
def _is_too_deep(data: Vector) -> bool:
    depth = 0
    in_string = is_escaped = False
    for byte in data:
        if in_string:
            in_string = is_escaped or byte != 34
            is_escaped = byte == 92 and not is_escaped
        elif byte == 34:
            in_string = True
        else:
            depth += (byte == 91 or byte == 123) - (byte == 93 or byte == 125)
            if depth > MAX_DEPTH:
                return True
    return False


def decode_json(data: bytes) -> Any:
    """Raises ValueError with words for the user."""
    if _is_too_deep(byte_vector(data)):
        raise ValueError(f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels")
    return json.loads(data.decode(), strict=False)


def json_fault(error: ValueError) -> str:
    is_syntax = isinstance(error, json.JSONDecodeError)
    return f"this is not JSON ({error.args[0].partition(': line')[0]})" if is_syntax else str(error)


def json_records(chunk: Chunk) -> Iterator[tuple[int, Any]]:
    chunk.drop_inner_boms()
    for number, line in enumerate(chunk.data.split(b"\n")):
        if line.strip():
            try:
                yield number, decode_json(line)
            except ValueError as error:
                chunk.note(Kind.BAD, [number], json_fault(error))


def uniform_records(chunk: Chunk, schema: pa.Schema) -> pa.Table | None:
    """These keys of every line, many times faster. None unless all have them, with these types."""
    chunk.drop_inner_boms()
    has_long_lines = np.diff(chunk.offsets).max(initial=0) > MAX_DEPTH
    if has_long_lines and _is_too_deep(byte_vector(chunk.data)):
        return None
    reading = arrow_json.ReadOptions(use_threads=False, block_size=len(chunk.data) + 1)
    parsing = arrow_json.ParseOptions(schema, unexpected_field_behavior="ignore")
    try:
        table = arrow_json.read_json(pa.BufferReader(chunk.data), reading, parsing)
        table.validate(full=True)  # an escape may stand for half a character
    except pa.ArrowInvalid:
        return None
    is_whole = len(table) == chunk.line_count and not any(c.null_count for c in table.columns)
    return table if is_whole else None


def without_assignment(script: bytes) -> bytes:
    """A Twitter archive's .js file is JSON behind `window.YTD.tweets.part0 =`."""
    is_script = script[:1000].lstrip().startswith(b"window.")
    return script.partition(b"=")[2].rstrip(b"; \r\n") if is_script else script
