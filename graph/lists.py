"""Read the ids that a job is asked about: a list of users, or of pairs."""

from collections import Counter

import pyarrow as pa

from tweetgraph.errors import Doubt, InputError
from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.graph.load import load_graph, name_sources
from tweetgraph.graph.options import LoadOptions
from tweetgraph.graph.read.ids import are_mostly_numbers, as_text
from tweetgraph.session import Session
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.frames import Input
from tweetgraph.sources.scan import scan


def read_users(session: Session, given: Input, options: LoadOptions) -> pa.Table:
    """(src), from anything that could be a names file."""
    sources = name_sources(session, given, options, session.settings.memory)
    skip = options.skip_bad_lines
    found = scan(session, session.threads, sources, lambda _, t: as_text(t), skip_bad_lines=skip)
    counts = sum((report.counts for report in found.reports), Counter())
    suspects = [Kind.SUSPECT_ID] if are_mostly_numbers(counts) else []
    found.account([Kind.BAD, *suspects], skip=skip)
    ids = [chunk for _, table in found.values.collect() for chunk in table["src"].chunks]
    return pa.table({"src": pa.chunked_array(ids, pa.large_string())})


def read_pairs(session: Session, given: Input, options: LoadOptions) -> pa.Table:
    """(src, dst) in order, from anything that could be an edge list."""
    shared = {name: getattr(options, name) for name in ("encoding", "skip_bad_lines", "comments")}
    own = LoadOptions(**shared, blocks=1)
    try:
        pairs = load_graph(session, given, [], own)
    except Doubt as doubt:  # its options are about the edges
        raise InputError(f"{doubt.question}\nStart the pairs with the header src,dst.") from None
    assert isinstance(pairs, BlockGraph)
    rows = sorted(pairs.edges.collect(), key=lambda edges: edges.key)
    return pa.concat_tables(
        pa.table({"src": pairs.ids.take(edges.src), "dst": pairs.ids.take(edges.dst)})
        for edges in rows
    )
