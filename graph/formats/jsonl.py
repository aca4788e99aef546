"""JSON Lines: an object on each line, whose keys are named as in a header."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.graph.read.ends import choose_edge_columns, describe_ends
from tweetgraph.graph.read.ids import ENDS
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout, not_an_edge_list
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.sources.cells import Cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columns import Choice
from tweetgraph.sources.detect import Format
from tweetgraph.sources.head import Head
from tweetgraph.sources.json_lines import json_records, uniform_records

_SAMPLE_RECORDS = 20
_PLAIN_TYPES: dict[tuple[str, type], pa.DataType] = {
    **{(end, int): pa.int64() for end in ENDS},
    **{(field, str): pa.large_string() for field in (*ENDS, "weight", "type")},
    **{("weight", number): pa.float64() for number in (int, float)},
}


def recognises(head: Head, options: EdgeOptions) -> bool:
    return bool(re.match(r'\{ ?"', head.opening)) and head.first_line.endswith("}")


@dataclass(frozen=True, kw_only=True)
class JsonEdges(EdgeLayout):
    choice: Choice
    schema: pa.Schema | None
    """The types that the chosen keys have in the head, if those are plain ones."""

    def parse(self, chunk: Chunk) -> pa.Table:
        keys = {field: self.choice.labels[field] for field in self.choice.positions}
        if self.schema and (table := uniform_records(chunk, self.schema)) is not None:
            cells = Cells(chunk, {f: table[key] for f, key in keys.items()}, np.arange(len(table)))
        else:
            cells = self._one_by_one(chunk, keys)
        return self.edges(cells.with_constants(self.choice.constants))

    def _one_by_one(self, chunk: Chunk, keys: dict[str, str]) -> Cells:
        def text(record: object, key: str) -> str:
            value = record.get(key) if isinstance(record, dict) else None
            is_usable = type(value) in (str, int, float)
            return str(value).encode(errors="backslashreplace").decode() if is_usable else ""

        records = dict(json_records(chunk))
        columns = {
            field: pa.chunked_array([[text(r, key) for r in records.values()]], pa.large_string())
            for field, key in keys.items()
        }
        return Cells(chunk, columns, np.array(list(records), np.int64))


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    # Spark leaves a null's key out, so one line may not show them all.
    sample = Chunk("\n".join([line for line in head.lines if line][:_SAMPLE_RECORDS]).encode())
    records = [record for _, record in json_records(sample) if isinstance(record, dict)]
    if not records and not head.first_line:
        records = [{"src": "", "dst": ""}]
    if not records:
        raise InputError(f"{head.file.name} does not start with a JSON object on a line.")
    values = {key: value for record in records for key, value in record.items()}
    if all(isinstance(value, dict | list) for value in values.values()):
        raise not_an_edge_list(
            head,
            "holds nested JSON",
            "If these are posts, make edges of them with `tweetgraph network`. "
            "If not, export the edges as CSV.",
        )
    choice = choose_edge_columns(head.columns(list(values)), options)
    types = {
        key: _PLAIN_TYPES.get((field, type(values.get(key))))
        for field, key in choice.labels.items()
        if field in choice.positions
    }
    return JsonEdges(
        description=f"JSON Lines edges, {describe_ends(choice)}",
        start=head.start(),
        choice=choice,
        schema=pa.schema(types) if all(types.values()) else None,
        bytes_per_row=head.bytes_per_line,
        seems_text=isinstance(values.get(choice.labels["src"]), str),
    )


FORMAT: EdgeFormat = Format("jsonl", recognises, layout)
