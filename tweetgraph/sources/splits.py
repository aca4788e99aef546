"""Cut files into splits, and parse one split, chunk by chunk, inside a task."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.settings import format_limit
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.faults import TOO_LONG, Finding, Kind
from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.layout import CHUNK_BYTES, Document, Layout
from tweetgraph.sources.streams import LineTooLong, line_starts, read_blocks, whole_lines
from tweetgraph.workers.parts import Key

type Digest[T] = Callable[[Key, pa.Table], T]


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
    """Bytes, or groups of stored rows. None is the end of the file."""
    size: int


@dataclass
class Report:
    """What the driver learns of a piece. Faults travel as values, so Spark does not retry them."""

    key: Key
    lines: int = 0
    rows: int = 0
    bytes: int = 0
    findings: dict[Kind, Finding] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    error: str | None = None
    ends_in_quotes: bool = False

    def stops_the_job(self, skip: bool) -> bool:
        is_bad = Kind.BAD in self.findings and not skip
        return bool(self.error) or Kind.FATAL in self.findings or is_bad

    def extend(self, later: Report) -> None:
        for kind, found in later.findings.items():
            first = replace(found, line=self.lines + found.line, count=0)
            self.findings.setdefault(kind, first).count += found.count
        self.lines, self.rows = self.lines + later.lines, self.rows + later.rows
        self.left_out += later.left_out
        self.error = self.error or later.error


@dataclass
class Piece[T]:
    report: Report
    value: T | None = None


def plan_splits(number: int, source: Source, split_bytes: int, *, whole: bool) -> list[Split]:
    file, layout = source.file, source.layout
    if layout.stored:
        groups = layout.stored.groups
        return [Split(number, source, g, g + 1, file.likely_size // groups) for g in range(groups)]
    if whole or file.size <= split_bytes or layout.document or not file.is_plain:
        return [Split(number, source, layout.start.offset, None, file.likely_size)]
    ranges = pairwise(
        line_starts(file, layout.start.offset, split_bytes, layout.multiline_separator)
    )
    return [Split(number, source, s, None if e == file.size else e, e - s) for s, e in ranges]


def read_split(split: Split, chunk_bytes: int) -> Iterator[bytes | pa.Table]:
    file, layout = split.source.file, split.source.layout
    with file.open() as stream:
        if layout.stored:
            # Through Python's own file, Arrow would wait for the GIL at every read.
            with pa.OSFile(os.dup(stream.fileno())) as native:
                yield from layout.stored.read(native, split.start)
        elif layout.document:
            blocks = read_blocks(file, stream, CHUNK_BYTES, split.start)
            yield _whole_document(file, layout.document, blocks)
        else:
            yield from whole_lines(read_blocks(file, stream, chunk_bytes, split.start, split.end))


def _whole_document(file: InputFile, document: Document, blocks: Iterable[bytes]) -> bytes:
    content = bytearray()
    for block in blocks:
        content += block
        if max(len(content), file.size if file.is_plain else 0) > document.limit:
            raise InputError(
                f"{file.name} has to be read whole, and is larger than the limit of "
                f"{format_limit(document.limit)}. {document.advice}"
            )
    return bytes(content)


def digested[T](key: Key, chunk: Chunk, table: pa.Table, digest: Digest[T]) -> Piece[T]:
    sizes = chunk.line_count, len(table), table.get_total_buffer_size()
    return Piece(
        Report(key, *sizes, chunk.findings, chunk.left_out, chunk.counts), digest(key, table)
    )


def parse_split[T](
    split: Split, contents: Iterator[bytes | pa.Table], digest: Digest[T], skip: bool
) -> Iterator[Piece[T]]:
    """Parse and digest each chunk, and stop at the first fault that will stop the job."""
    name, layout = split.source.file.name, split.source.layout
    index, leftover = 0, b""

    def parsed(chunk: Chunk) -> Piece[T]:
        return digested((split.number, split.start, index), chunk, layout.parse(chunk), digest)

    failure = Report((split.number, split.start, 0))
    try:
        for content in contents:
            data, is_first = leftover + content if leftover else content, split.start == index == 0
            chunk = Chunk(data, is_first=is_first, is_last=bool(layout.document))
            yield (piece := parsed(chunk))
            if piece.report.stops_the_job(skip):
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
