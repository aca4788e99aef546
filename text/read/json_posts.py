"""Posts in JSON. DuckDB decodes just the fields that are used, for a whole chunk at once.

Python sees only the lines that are not of the file's usual shape: notices, faults, and posts of
another origin, which it sorts by shape for DuckDB to decode in turn.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.kernels.compiled import Vector, pack_strings
from tweetgraph.sources.cells import mask
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.json_lines import decode_json, json_fault, without_assignment
from tweetgraph.text.read.json_shapes import LIST, SAMPLE_RECORDS, Shape, Shapes, Wrapper
from tweetgraph.text.read.origin import Origin
from tweetgraph.text.read.posts import PostLayout, fields_used, read_posts, schema_of
from tweetgraph.text.read.records import TEXT, Records, where
from tweetgraph.text.read.sql import Rejected, evaluate
from tweetgraph.text.words import has_words

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # left where a text was cut inside an emoji


class _Read(NamedTuple):
    table: pa.Table
    owners: Vector
    """The record that each row came from."""
    is_done: Vector
    """The records that had this shape."""


@dataclass(frozen=True, kw_only=True)
class JsonPosts(PostLayout):
    """JSON Lines or, as a document, one value that may follow an archive's `window... =`."""

    chunk_bytes = 29 << 20
    shapes: Shapes
    shape: Shape | None = None
    has_authors: bool = False
    """As far as its head shows."""

    @property
    def can_share_a_chunk(self) -> bool:
        return True

    @property
    def suits_similar_files(self) -> bool:
        """A first line may be a notice, which says nothing of the posts."""
        return False

    def parse(self, chunk: Chunk) -> pa.Table:
        chunk.drop_inner_boms()
        texts, shape = chunk.lines, self.shape
        if self.document:
            values = list(map(without_assignment, filter(None, chunk.files)))
            texts = pack_strings(data := b"".join(values), np.cumsum([0, *map(len, values)]))
            shape = LIST if data[:1000].lstrip().startswith(b"[") else None
        lines = np.flatnonzero(has_words(texts))
        texts = texts if len(lines) == len(texts) else texts.take(lines)
        return self._read_all(texts, lines, shape, chunk).table

    def _read_all(self, texts: pa.Array, lines: Vector, shape: Shape | None, chunk: Chunk) -> _Read:
        nothing = _Read(
            schema_of(self.request).empty_table(), lines[:0], np.zeros(len(texts), bool)
        )
        usual = (
            self._read(shape, texts, lines, chunk, is_sure=False)
            if shape and len(texts)
            else nothing
        )
        if usual.is_done.all():
            return usual
        tables, owners = [usual.table], [usual.owners]
        rest = np.flatnonzero(~usual.is_done)
        for other, members in self._sorted(texts.take(rest), lines[rest], chunk).items():
            places = rest[list(members)]
            own = pa.array(members.values(), TEXT)
            read = self._read(other, own, lines[places], chunk, is_sure=True)
            chunk.note(Kind.BAD, lines[places[~read.is_done]], "a post here has no text")
            tables.append(read.table)
            owners.append(places[read.owners])
        order = np.argsort(np.concatenate(owners), kind="stable")
        table = pa.concat_tables(tables).take(order) if len(tables) > 1 else usual.table
        return _Read(table, np.concatenate(owners)[order], np.ones(len(texts), bool))

    def _sorted(self, texts: pa.Array, lines: Vector, chunk: Chunk) -> dict[Shape, dict[int, str]]:
        """The records by their shapes, each written again so that DuckDB will take it."""
        groups: dict[Shape, dict[int, str]] = defaultdict(dict)
        for place, text in enumerate(texts.to_pylist()):
            try:
                record = decode_json(text.encode())
            except ValueError as error:
                if self.document:
                    line = error.lineno if isinstance(error, json.JSONDecodeError) else 1
                    chunk.note(Kind.FATAL, [min(line, chunk.line_count) - 1], json_fault(error))
                else:
                    chunk.note(Kind.BAD, [lines[place]], json_fault(error))
                continue
            try:
                shape = self.shapes.of(record)
            except ValueError as error:
                chunk.note(Kind.BAD, [lines[place]], str(error))
                continue
            if shape:
                clean = json.dumps(record, ensure_ascii=False)
                groups[shape][place] = _HALF_CHARACTER.sub("\ufffd", clean)
            else:
                chunk.left_out["notices"] += 1
        return groups

    def _read(
        self, shape: Shape, texts: pa.Array, lines: Vector, chunk: Chunk, *, is_sure: bool
    ) -> _Read:
        if isinstance(shape, Origin):
            return self._read_posts(shape, texts, lines, chunk, is_sure)
        items, owners = self._unwrapped(shape, texts)
        inner = self.shapes.of_sample(items[:SAMPLE_RECORDS].to_pylist())
        read = self._read_all(items, lines[owners], inner, chunk)
        is_done = (np.bincount(owners, minlength=len(texts)) > 0) | is_sure
        return _Read(read.table, owners[read.owners], is_done)

    def _unwrapped(self, wrapper: Wrapper, texts: pa.Array) -> tuple[pa.Array, Vector]:
        found = self._decoded("json_extract(x, ?)", texts, wrapper.path)
        if not wrapper.path.endswith("[*]"):
            return found.drop_null().cast(TEXT), np.flatnonzero(found.is_valid())
        return found.flatten().cast(TEXT), pc.list_parent_indices(found).to_numpy()

    def _read_posts(
        self, origin: Origin, texts: pa.Array, lines: Vector, chunk: Chunk, is_sure: bool
    ) -> _Read:
        fields = json.dumps(_without_empties(fields_used(origin, self.request.needed, False)))
        records = Records(self._decoded("from_json(x, ?)", texts, fields))
        page = origin.posts(records)
        posts, owners = (page.records, page.owners) if page else (records, np.arange(len(texts)))

        def is_foreign(columns: dict[str, pa.Array]) -> Vector:
            # Nearly every origin has a `text`, so a post with no author may be another's.
            telling = ["text"] if is_sure or page or not self.has_authors else ["text", "author"]
            missing = [mask(columns[name].is_null()) for name in telling if name in columns]
            return np.asarray(np.logical_or.reduce(missing))

        table, rows, is_own = read_posts(
            origin, posts, self.request, chunk, lines[owners], is_foreign
        )
        if page:
            chunk.note(Kind.BAD, lines[owners[~is_own]], "a post here has no text")
            is_own = (np.bincount(owners, minlength=len(texts)) > 0) | is_sure
        return _Read(table, owners[rows], is_own)

    def _decoded(self, expression: str, texts: pa.Array, argument: str) -> pa.Array:
        """Null for a text that is not valid JSON."""
        try:
            return evaluate(expression, texts, argument)
        except Rejected:
            valid = where(evaluate("json_valid(x)", texts), texts)
        try:
            return evaluate(expression, valid, argument)
        except Rejected as error:
            raise InputError(f"{self.shapes.source} cannot be decoded: {error}") from None


def _without_empties(shape: Any) -> Any:
    if isinstance(shape, dict):
        return {key: kept for key, inner in shape.items() if (kept := _without_empties(inner))}
    if isinstance(shape, list):
        return list(filter(None, map(_without_empties, shape)))
    return shape
