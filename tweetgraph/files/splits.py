"""Cut files into splits, and parse one split, chunk by chunk, inside a task."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Generic, TypeAlias, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from tweetgraph.errors import InputError
from tweetgraph.files.chunk import Chunk, Finding, Kind
from tweetgraph.files.inputs import InputFile
from tweetgraph.files.layout import TOO_LONG, Layout
from tweetgraph.files.streams import LineTooLong, line_starts, read_blocks, whole_lines

T = TypeVar("T")
Key: TypeAlias = tuple[int, int, int]
"""A piece's place in the input: its file, its split's start, and its number in the split."""

CHUNK_BYTES = 16 << 20
_CHUNK_ROWS = 1 << 19


@dataclass(frozen=True)
class Source:
    file: InputFile
    layout: Layout


@dataclass(frozen=True)
class Split:
    number: int
    source: Source
    start: int
    end: int | None
    """Bytes, or Parquet row groups. None is the end of the file."""
    size: int


@dataclass
class Report:
    """What the driver learns of a piece. Faults travel as values, so Spark does not retry them."""

    key: Key
    lines: int = 0
    rows: int = 0
    findings: dict[Kind, Finding] = field(default_factory=dict)
    error: str | None = None
    ends_in_quotes: bool = False


@dataclass
class Piece(Generic[T]):
    report: Report
    value: T | None = None


def plan_splits(number: int, source: Source, split_bytes: int, *, whole: bool) -> list[Split]:
    file, layout = source.file, source.layout
    if layout.parquet_columns is not None:
        with file.open() as stream:
            groups = pq.read_metadata(stream).num_row_groups
        return [Split(number, source, g, g + 1, file.likely_size // groups) for g in range(groups)]
    if whole or not (file.is_plain and layout.is_splittable):
        return [Split(number, source, layout.start.offset, None, file.likely_size)]
    ranges = pairwise(line_starts(file, layout.start.offset, split_bytes))
    return [Split(number, source, s, None if e == file.size else e, e - s) for s, e in ranges]


def read_split(split: Split, chunk_bytes: int) -> Iterator[bytes | pa.Table]:
    file, layout = split.source.file, split.source.layout
    with file.open() as stream:
        if layout.parquet_columns is not None:
            columns = list(layout.parquet_columns)
            batches = pq.ParquetFile(stream).iter_batches(_CHUNK_ROWS, [split.start], columns)
            yield from (pa.Table.from_batches([batch]) for batch in batches)
        elif layout.is_document:
            yield _document(file, read_blocks(file, stream, CHUNK_BYTES, split.start))
        else:
            yield from whole_lines(read_blocks(file, stream, chunk_bytes, split.start, split.end))


MAX_DOCUMENT_BYTES = 1 << 30


def _document(file: InputFile, blocks: Iterable[bytes]) -> bytes:
    document = bytearray()
    for block in blocks:
        document += block
        if len(document) > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{file.name} is one JSON document larger than the limit of 1 GiB. "
                "Convert it to JSON Lines, for example with `jq -c '.[]'`."
            )
    return bytes(document)


def parse_split(
    split: Split, contents: Iterator[bytes | pa.Table], digest: Callable[[pa.Table], T], skip: bool
) -> Iterator[Piece[T]]:
    """Parse and digest each chunk, and stop at the first fault that will stop the job."""
    name, layout = split.source.file.name, split.source.layout
    index, leftover = 0, b""

    def parsed(chunk: Chunk) -> Piece[T]:
        table = layout.parse(chunk)
        report = Report((split.number, split.start, index), chunk.line_count, len(table))
        report.findings = chunk.findings
        return Piece(report, digest(table))

    failure = Report((split.number, split.start, 0))
    try:
        for content in contents:
            data, is_first = leftover + content if leftover else content, split.start == index == 0
            chunk = Chunk(data, is_first=is_first, is_last=False)
            yield parsed(chunk)
            if Kind.FATAL in chunk.findings or (Kind.BAD in chunk.findings and not skip):
                return
            index, leftover = index + 1, chunk.leftover
        if not leftover:
            return
        if split.end is None:
            yield parsed(Chunk(leftover))
            return
        failure.ends_in_quotes = True
    except LineTooLong:
        failure.findings[Kind.FATAL] = Finding(leftover.count(b"\n"), "", TOO_LONG)
    except InputError as error:
        failure.error = str(error)
    except FileNotFoundError:
        failure.error = f"{name} is gone, or a cluster's executors cannot see it at that path."
    except (OSError, pa.ArrowException) as error:
        failure.error = f"{name} cannot be read: {error}"
    failure.key = (split.number, split.start, index)
    yield Piece(failure)
