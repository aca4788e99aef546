"""Run the splits of one task.

A chunk costs more to set up than a small file does to parse, so small files with equal layouts
share one, as do the small groups of rows in one Parquet or ORC file.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.sources.chunk import Chunk, with_plain_line_ends
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.splits import Digest, Piece, Split, digested, parse_split, read_split
from tweetgraph.sources.streams import LineTooLong

_SMALL_IN_A_CHUNK = 4
# These are met again, and reported, when each split is parsed alone.
_FAULTS = (InputError, LineTooLong, OSError, pa.ArrowException)


class _Small(NamedTuple):
    split: Split
    contents: list[bytes | pa.Table]
    size: int


def run_task[T](
    splits: list[Split], chunk_bytes: int, digest: Digest[T], skip: bool
) -> Iterator[Piece[T]]:
    def parsed(alike: list[_Small]) -> Iterator[Piece[T]]:
        if len(alike) > 1 and (piece := _parse_as_one(alike, digest)):
            yield piece
            return
        for small in alike:
            yield from parse_split(small.split, iter(small.contents), digest, skip)

    held: list[_Small] = []
    room = chunk_bytes
    for split in splits:
        small = _read_if_small(split, chunk_bytes // _SMALL_IN_A_CHUNK) if len(splits) > 1 else None
        if held and not (small and small.size <= room and _are_alike(held[-1].split, split)):
            yield from parsed(held)
            held, room = [], chunk_bytes
        if small:
            held.append(small)
            room -= small.size
        else:
            yield from parse_split(split, read_split(split, chunk_bytes), digest, skip)
    yield from parsed(held)


def _read_if_small(split: Split, most: int) -> _Small | None:
    """Only reading tells how large a packed file is."""
    layout = split.source.layout
    is_whole = layout.stored or (split.start == layout.start.offset and split.end is None)
    if not (is_whole and layout.can_share_a_chunk and split.size <= most):
        return None
    contents, size = [], 0
    with suppress(*_FAULTS):
        for content in read_split(split, most + 1):
            contents.append(content)
            size += len(content) if isinstance(content, bytes) else content.nbytes
            if size > most:
                return None
        return _Small(split, contents, size)
    return None


def _are_alike(one: Split, other: Split) -> bool:
    """Part of a file joins no other file, or the rows after that part would be numbered wrongly."""
    if one.number == other.number:
        return True
    layouts = one.source.layout, other.source.layout
    are_whole = not any(layout.stored and layout.stored.groups > 1 for layout in layouts)
    return are_whole and layouts[0] == layouts[1]


def _parse_as_one[T](alike: list[_Small], digest: Digest[T]) -> Piece[T] | None:
    """None if it holds anything to report, whose file and line only the slow way can tell."""
    first = alike[0].split
    with suppress(*_FAULTS):
        if (chunk := _joined(alike)).findings:
            return None
        table = first.source.layout.parse(chunk)
        # A text id is no fault, and only the first is ever named.
        if all(
            kind == Kind.TEXT_ID and finding.line < _lines_in(alike[0], chunk)
            for kind, finding in chunk.findings.items()
        ):
            return digested((first.number, first.start, 0), chunk, table, digest)
    return None


def _joined(alike: list[_Small]) -> Chunk:
    if alike[0].split.source.layout.stored:
        tables = (table for small in alike for table in small.contents)
        return Chunk(pa.concat_tables(tables, promote_options="default").combine_chunks())
    first, *others = map(_text, alike)
    return Chunk.of_files([first, *filter(None, (text.lstrip(b"\n") for text in others))])


def _text(small: _Small) -> bytes:
    text = b"".join(small.contents)
    return with_plain_line_ends(text if small.split.start else text.removeprefix(BOM_UTF8))


def _lines_in(first: _Small, chunk: Chunk) -> int:
    return sum(map(len, first.contents)) if chunk.table is not None else chunk.files[0].count(b"\n")
