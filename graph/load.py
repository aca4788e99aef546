"""Load files or a frame as a graph on the engine that suits them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pyarrow as pa

from tweetgraph.errors import TooLarge
from tweetgraph.graph.base import Graph, Rows
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.engine import (
    Engine,
    JobNeeds,
    Size,
    TooManyUsers,
    choose_engine,
    one_block_size,
    require_room_for_users,
)
from tweetgraph.graph.formats import columnar, edge_layout, xlsx
from tweetgraph.graph.id_codes import IdCodes, decoded
from tweetgraph.graph.options import LoadOptions
from tweetgraph.graph.read.agreement import require_agreement
from tweetgraph.graph.read.layout import EdgeLayout
from tweetgraph.graph.read.names import NAME_SHEETS, Names, names_layout, typed_names
from tweetgraph.graph.read.verdicts import judge
from tweetgraph.session import Session
from tweetgraph.sources.frames import Frame, Input
from tweetgraph.sources.head import Head
from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.options import ReadOptions
from tweetgraph.sources.pieces import detect_all
from tweetgraph.sources.scan import FrameSource, Outgrown, describe, frame_source, scan, within
from tweetgraph.sources.splits import Source
from tweetgraph.workers.parts import Key, Workers
lazy from tweetgraph.graph.graphframes.engine import FrameGraph, require_graphframes, room_in_driver

Read = Callable[[Engine, Workers, float], Rows]
"""Reads on these workers, and raises Outgrown once it needs more than this much memory."""
_MAX_DECLARED_USERS = 2**31
_PEAK_PER_BYTE = 2  # one block takes at least this many times a frame's size to load


def load_graph(
    session: Session, edges: Input, names: Input, options: LoadOptions, jobs: JobNeeds = ()
) -> Graph:
    """`jobs` are those to come, which may change or refuse the engine before anything is read."""
    room = 0 if (options.blocks or 1) > 1 else session.settings.memory / _PEAK_PER_BYTE
    if isinstance(edges, Frame):
        layouts = [columnar.typed_layout(edges.columns, edges.footer, options)]
        sources = [frame_source(edges, layouts[0], session, room)]
    else:
        detected = list(detect_all(edges, partial(_detected, session, options)))
        layouts, sources = [layout for _, layout in detected], [Source(*pair) for pair in detected]
        require_agreement(sources, options)
    named = name_sources(session, names, options, room)
    session.say(f"Reading {describe(sources)}{f', and {describe(named)}' if named else ''}.")
    _require_room_for_declared(session, max(each.declared_users for each in layouts), options)

    is_symmetric = all(layout.is_symmetric for layout in layouts)
    sized_as = replace(options, undirected=options.undirected or is_symmetric)
    paired = list(zip(sources, layouts, strict=True))
    text_bytes = sum(source.file.likely_size for source, layout in paired if layout.seems_text)
    guess = one_block_size(sum(_likely_rows(*pair) for pair in paired), sized_as, text_bytes)

    def size_of(table: pa.Table) -> Size:
        is_text = table.num_columns and table.column(0).type != pa.int64()
        return one_block_size(len(table), sized_as, table.nbytes if is_text else 0)

    def read(engine: Engine, workers: Workers, room: float) -> Rows:
        require_room = partial(require_room_for_users, session.settings)
        codes = IdCodes(require_room) if engine.blocks == 1 else None

        def whole(_: Key, table: pa.Table) -> pa.Table:
            return table if codes is None else codes.encoded(table)

        digest = whole if math.isinf(room) else within(room, lambda t: size_of(t).memory, whole)
        # Executors hold a frame's rows already, and a second copy would double the disk in use.
        keep = workers.share_memory or not isinstance(edges, Frame)
        skip = options.skip_bad_lines
        found = scan(session, workers, sources + named, digest, skip_bad_lines=skip, keep=keep)
        verdict = judge(found, layouts, options, options.undirected)
        if verdict.remark:
            session.say(verdict.remark)
        is_text = verdict.id_type != pa.int64()
        size = one_block_size(
            sum(report.rows for report in found.reports),
            sized_as,
            sum(report.bytes for report in found.reports) if is_text else 0,
        )
        return Rows(
            verdict.tables,
            verdict.id_type,
            size,
            has_names=any(isinstance(s.layout, Names) and s.layout.has_names for s in named),
            is_undirected=verdict.is_undirected,
            left_out=verdict.left_out,
            release=found.pieces.release,
            codes=codes,
        )

    graph = _on_best_engine(session, options, guess, jobs, read)
    graph.files = [source.file for source in sources if not isinstance(source, FrameSource)]
    graph.name_files = [source.file for source in named if not isinstance(source, FrameSource)]
    for source in sources + named:
        if isinstance(source, FrameSource):
            source.selection.release()
    return graph


def _detected(
    session: Session, options: LoadOptions, file: InputFile
) -> tuple[InputFile, EdgeLayout]:
    head = Head(session, file, options, xlsx.SHEETS)
    return head.file, edge_layout(head, options)


def name_sources(session: Session, names: Input, options: LoadOptions, room: float) -> list[Source]:
    if isinstance(names, Frame):
        return [frame_source(names, typed_names(names.columns, names.footer), session, room)]
    plain = ReadOptions()
    heads = (Head(session, file, plain, NAME_SHEETS) for file in names)
    return [Source(head.file, names_layout(head, options)) for head in heads]


def _likely_rows(source: Source, layout: EdgeLayout) -> float:
    if isinstance(source, FrameSource):
        return source.selection.rows
    if layout.stored:
        return layout.stored.rows
    return layout.declared_rows or source.file.likely_size / layout.bytes_per_row


def _require_room_for_declared(session: Session, users: int, options: LoadOptions) -> None:
    """One line can declare any number of users, so its size says nothing."""
    if users > _MAX_DECLARED_USERS:
        raise TooLarge(f"{users:,} users are declared, and the limit is {_MAX_DECLARED_USERS:,}.")
    if options.engine != "graphframes":
        require_room_for_users(session.settings, users)


def _plan(
    session: Session, options: LoadOptions, size: Size, jobs: JobNeeds
) -> tuple[Engine, Workers, float]:
    """The engine, the workers that read for it, and the memory that they may fill."""
    engine = choose_engine(session.settings, options, size, jobs)
    room = session.settings.memory if engine.blocks == 1 else 0
    if not engine.blocks:
        require_graphframes(session)
        room = room_in_driver(session)
    if size.memory <= room:
        return engine, session.threads, room
    return engine, session.executors, math.inf


def _on_best_engine(
    session: Session, options: LoadOptions, size: Size, jobs: JobNeeds, read: Read
) -> Graph:
    """`size` may be a guess. If the rows prove it too low, the engine is chosen again."""
    engine, workers, room = _plan(session, options, size, jobs)
    if engine.blocks != 1:
        session.say(f"Engine: {engine}.")
    try:
        rows = read(engine, workers, room)
        if rows.size.memory > size.memory:
            guessed, (engine, needed, _) = engine, _plan(session, options, rows.size, jobs)
            if needed is not workers:
                rows.release()
                raise Outgrown(int(rows.size.rows), rows.size.memory)
            if engine.blocks != guessed.blocks:
                session.say(f"Engine: {engine}.")
        return _built(session, rows, options, engine)
    except Outgrown as grown:
        session.say("The input is larger than it looked.")
        size = Size(grown.rows, grown.need)
    except TooManyUsers:
        if options.engine != "auto" or options.blocks:
            raise
        session.say("There are more users than the driver can hold.")
        options = replace(options, engine="graphframes")
    return _on_best_engine(session, options, size, jobs, read)


def _built(session: Session, rows: Rows, options: LoadOptions, engine: Engine) -> Graph:
    options = replace(options, undirected=options.undirected or rows.is_undirected)
    if engine.blocks:
        return BlockGraph(session, rows, options, engine)
    if rows.codes:
        rows = replace(rows, tables=rows.tables.map(lambda item: (item[0], decoded(item[1]))))
    return FrameGraph(session, rows, options, engine)
