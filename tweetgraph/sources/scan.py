"""Parse files and frames in parallel, and keep what a job makes of each chunk."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.session import Session
from tweetgraph.sources.frames import Frame, Selection
from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.layout import CHUNK_BYTES, Layout
from tweetgraph.sources.ledger import Ledger
from tweetgraph.sources.splits import Digest, Piece, Source, Split, parse_split, plan_splits
from tweetgraph.sources.tasks import run_task
from tweetgraph.workers.parts import Key, Parts, Workers
lazy from tweetgraph.sources.spark_readers import is_readable_by_spark, spark_pieces

type Reader = Callable[[Digest[Any], set[Key] | None], Parts[Piece[Any]]]
"""Gives the same pieces each time: all of them, or at least those with these keys."""
_WORKING_BYTES_PER_BYTE = 32  # the most that parsing and digesting a chunk take at once


@dataclass
class Scan[T](Ledger):
    pieces: Parts[Piece[T]]
    reader: Reader

    def again[U](self, digest: Digest[U], keys: Collection[Key]) -> Parts[tuple[Key, U]]:
        """Read these pieces a second time, for another digest."""
        wanted = set(keys)
        pieces = self.reader(
            lambda key, table: digest(key, table) if key in wanted else None, wanted
        )
        return pieces.flat_map(_value).keep()

    @property
    def values(self) -> Parts[tuple[Key, T]]:
        return self.pieces.flat_map(_value)


def _value[T](piece: Piece[T]) -> list[tuple[Key, T]]:
    if piece.report.error:
        raise InputError(piece.report.error)
    return [] if piece.value is None else [(piece.report.key, piece.value)]


class Outgrown(Exception):
    """The input is larger than its size on disk let on, and will not fit on the threads."""

    def __init__(self, rows: int, need: float) -> None:
        self.rows, self.need = rows, need


def within[T](room: float, need_of: Callable[[pa.Table], float], digest: Digest[T]) -> Digest[T]:
    """A digest for threads, which raises Outgrown once the tables so far need more than `room`."""
    lock, rows, need = threading.Lock(), 0, 0.0

    def counted(key: Key, table: pa.Table) -> T:
        nonlocal rows, need
        with lock:
            rows, need = rows + len(table), need + need_of(table)
            if need > room:
                raise Outgrown(rows, need)
        return digest(key, table)

    return counted


def frame_source(frame: Frame, layout: Layout, session: Session, room: float) -> Source:
    assert layout.stored
    selection = frame.select(session, layout.stored.positions, room)
    return FrameSource(InputFile(frame.name, selection.bytes, "utf-8", None), layout, selection)


@dataclass(frozen=True)
class FrameSource(Source):
    selection: Selection


def scan[T](
    session: Session,
    workers: Workers,
    sources: list[Source],
    digest: Digest[T],
    *,
    skip_bad_lines: bool,
    keep: bool = True,
) -> Scan[T]:
    """What `digest` makes of each chunk's rows. Bad lines are left for `account`."""
    read_whole: set[int] = set()
    while True:
        reader = _reader(session, workers, sources, read_whole, skip_bad_lines)
        pieces = reader(digest, None).keep() if keep else reader(digest, None)
        reports = sorted(pieces.map(lambda piece: piece.report).collect(), key=lambda r: r.key)
        # A split that ends inside quotes means that the next began inside them.
        miscut = {report.key[0] for report in reports if report.ends_in_quotes} - read_whole
        if not miscut:
            return Scan(sources, reports, session.warn, pieces, reader).checked()
        pieces.release()
        read_whole |= miscut


def _reader(
    session: Session, workers: Workers, sources: list[Source], read_whole: set[int], skip: bool
) -> Reader:
    frames = {n: source for n, source in enumerate(sources) if isinstance(source, FrameSource)}
    files = {n: source for n, source in enumerate(sources) if n not in frames}
    readers = [_frame_reader(session, workers, *numbered, skip) for numbered in frames.items()]
    if files or not frames:
        readers.append(_file_reader(session, workers, files, read_whole, skip))
    return lambda *asked: reduce(lambda a, b: a.union(b), (read(*asked) for read in readers))


def _frame_reader(
    session: Session, workers: Workers, number: int, frame: FrameSource, skip: bool
) -> Reader:
    tables, source = frame.selection.tables(session, workers), Source(frame.file, frame.layout)

    def parsed[T](item: tuple[Key, pa.Table], digest: Digest[T]) -> Iterator[Piece[T]]:
        (_, partition, position), table = item
        split = Split(number, source, partition << 32 | position, None, 0)
        return parse_split(split, iter([table]), digest, skip)

    return lambda digest, _: tables.flat_map(lambda item: parsed(item, digest))


def _file_reader(
    session: Session, workers: Workers, files: dict[int, Source], read_whole: set[int], skip: bool
) -> Reader:
    sources = files.values()
    total = sum(source.file.likely_size for source in sources)
    in_process = workers is session.threads
    # A Spark task costs far more to start than a thread's does.
    most = min((source.layout.chunk_bytes for source in sources), default=CHUNK_BYTES)
    if in_process:
        most = int(min([most, *(source.layout.thread_bytes for source in sources)]))
    smallest, largest = (1 << 20, most) if in_process else (most, 4 * most)
    usual = min(largest, max(smallest, total // (2 * workers.count) + 1))
    split_bytes = session.settings.amount("spark.tweetgraph.splitBytes") or usual
    # A split ends a little past its size, and that scrap should not be a chunk of its own.
    chunk_bytes = min(most + (1 << 20), 2 * split_bytes)
    if in_process:
        affordable = session.settings.memory // (_WORKING_BYTES_PER_BYTE * workers.count)
        chunk_bytes = min(chunk_bytes, max(1 << 16, affordable))

    are_uris = sources and all(source.file.path is None for source in sources)
    may_stay = are_uris and not in_process and not read_whole
    if may_stay and all(map(is_readable_by_spark, sources)):
        return partial(spark_pieces, session, files, skip)

    tasks: list[list[Split]] = []
    room = 0
    for number, source in files.items():
        if source.file.path is None:
            source = replace(source, file=source.file.fetched(session))
        if source.file.is_copy and not in_process and not session.settings.is_local:
            session.executors.add_file(str(source.file.path))
        for split in plan_splits(number, source, split_bytes, whole=number in read_whole):
            if split.size > room or not tasks:
                tasks.append([])
                room = split_bytes
            tasks[-1].append(split)
            room -= split.size

    def pieces[T](digest: Digest[T], keys: set[Key] | None) -> Parts[Piece[T]]:
        starts = {key[:2] for key in keys or ()}
        chosen = [t for t in tasks if not keys or any((s.number, s.start) in starts for s in t)]
        return workers.spread(chosen).flat_map(lambda t: run_task(t, chunk_bytes, digest, skip))

    return pieces


def describe(sources: list[Source]) -> str:
    """How the input was read, in one line."""
    if len(sources) == 1:
        return f"{sources[0].file.name} as {sources[0].layout.description}"
    layouts = Counter(source.layout.description for source in sources)
    return "; ".join(f"{n} file{'s' if n > 1 else ''} as {layout}" for layout, n in layouts.items())
