"""Judge what no head or chunk can tell, once all the input has been parsed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import Doubt, InputError
from tweetgraph.graph.id_codes import decoded, is_encoded_as
from tweetgraph.graph.read.directions import is_undirected, resolved
from tweetgraph.graph.read.header import HEADER_OR_NOT
from tweetgraph.graph.read.ids import ENDS, are_mostly_numbers, as_integers, as_text
from tweetgraph.graph.read.layout import EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.rows import DelimitedEdges
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.scan import FrameSource, Scan
from tweetgraph.sources.splits import Source
from tweetgraph.workers.parts import Key, Parts

_USERS_PER_TABLE = 1 << 20
_SAMPLE_ROWS = 1 << 18


class Verdict(NamedTuple):
    tables: Parts[tuple[Key, pa.Table]]
    id_type: pa.DataType
    is_undirected: bool
    left_out: Counter[str]
    remark: str | None


def judge(
    found: Scan[pa.Table], layouts: Sequence[EdgeLayout], options: EdgeOptions, undirected: bool
) -> Verdict:
    """`layouts` are those of the edge files, which come before the names among the sources."""
    counts: Counter[str] = Counter()
    for report in found.reports:
        if report.key[0] < len(layouts):
            counts.update(report.counts)
    keep_suspects = not are_mostly_numbers(counts) and bool(found.count(Kind.SUSPECT_ID))
    first_text = found.first(Kind.TEXT_ID)
    is_text = bool(first_text or keep_suspects) or any(s.layout.keeps_text for s in found.sources)
    edge_rows = sum(found.rows(number) for number in range(len(layouts)))
    doubtful = found.first(Kind.DOUBTFUL_COMMENT)
    if doubtful and (is_text or found.count(Kind.DOUBTFUL_COMMENT) > edge_rows):
        raise doubtful.error()
    bad_kinds = [Kind.BAD] if keep_suspects else [Kind.BAD, Kind.SUSPECT_ID]
    left_out = found.account(bad_kinds, skip=options.skip_bad_lines)
    for number, layout in enumerate(layouts):
        _require_declared_rows(found, number, layout)
    has_users = isinstance(last := found.sources[-1], FrameSource) and last.selection.rows
    if not (edge_rows or has_users):
        raise InputError(f"{found.sources[0].file.name} has no edges.")
    is_surprise = first_text and not all(layout.seems_text for layout in layouts)
    remark = f"All ids are read as text, because of {first_text}" if is_surprise else None

    undirected = undirected or is_undirected(counts)
    keep_suspects = keep_suspects or not found.count(Kind.SUSPECT_ID)
    declared = {
        reports[0].key: layouts[number].declared_users
        for number, reports in found.by_file.items()
        if number < len(layouts) and layouts[number].declared_users
    }

    id_type = pa.large_string() if is_text else pa.int64()

    def converted(table: pa.Table) -> pa.Table:
        gains_edges = "both_ways" in table.column_names and not undirected
        if is_encoded_as(table, id_type) and keep_suspects and not gains_edges:
            return table
        table = decoded(table)
        return as_text(table, keep_suspects=keep_suspects) if is_text else as_integers(table)

    def judged(item: tuple[Key, pa.Table]) -> Iterator[tuple[Key, pa.Table]]:
        key, table = item
        yield key, resolved(converted(table), undirected=undirected)
        for first in range(0, last := declared.get(key, 0), _USERS_PER_TABLE):
            users = np.arange(first, min(first + _USERS_PER_TABLE, last)) + 1
            yield key, converted(pa.table({"src": users}))

    tables = found.values.flat_map(judged)
    edges = tables.flat_map(
        lambda item: [decoded(item[1])] if "dst" in item[1].column_names else []
    )
    if is_text:
        _require_no_header_among_follows(found, layouts, edges)
    if edge_rows and len(found.sources) > len(layouts):
        names = tables.flat_map(lambda item: [item[1]] if "name" in item[1].column_names else [])
        _require_names_of_these_users(found.sources[len(layouts)], names, edges)
    return Verdict(tables, id_type, undirected, left_out, remark)


def _require_declared_rows(found: Scan[pa.Table], number: int, layout: EdgeLayout) -> None:
    name = found.sources[number].file.name
    present = found.rows(number) + found.count(Kind.BAD, number)
    if layout.declared_rows not in (None, present) or present < layout.fewest_rows:
        declared = layout.declared_rows or 2 * layout.fewest_rows
        raise InputError(
            f"{name} says that it has {declared:,} edges, but it has {present:,}. "
            "It is cut short or damaged."
        )
    if isinstance(layout, DelimitedEdges) and layout.possible_count == present - 1:
        raise Doubt(
            f"{name}: the first row could be a follow, or could count the users and the "
            f"{present - 1:,} rows below it.",
            {"it counts them": "pass --header", "it is a follow": "pass --no-header"},
        )


def _require_no_header_among_follows(
    found: Scan[pa.Table], layouts: Sequence[EdgeLayout], edges: Parts[pa.Table]
) -> None:
    delimited = {n: each for n, each in enumerate(layouts) if isinstance(each, DelimitedEdges)}
    if repeat := found.first(Kind.REPEATED_HEADER):
        names = {
            each.choice.labels[end] for each in delimited.values() if each.header for end in ENDS
        }
        if _users_among(edges, sorted(names)):
            raise repeat.error("If it is a header, remove it. If not, rename the columns.")
    first_rows = {each.possible_header: n for n, each in delimited.items() if each.possible_header}
    if first_rows:
        users = _users_among(
            edges, sorted({cell for row in first_rows for cell in row}), first_rows
        )
        strangers = [row for row in first_rows if not users & set(row)]
        if strangers and _most_ids_recur(edges):
            raise Doubt(
                f"{found.sources[first_rows[strangers[0]]].file.name}: the first row could be a "
                f"header or a follow, as its ids never occur again.\n    {', '.join(strangers[0])}",
                HEADER_OR_NOT,
            )


def _users_among(
    edges: Parts[pa.Table], ids: list[str], ignored: Iterable[tuple[str, str]] = ()
) -> set[str]:
    """Those of the ids that occur in an edge, other than in the ignored ones."""
    wanted, pairs = pa.array(ids, pa.large_string()), set(ignored)

    def occurring(table: pa.Table) -> set[str]:
        holding = table.filter(pc.or_kleene(*(pc.is_in(table[end], wanted) for end in ENDS)))
        distinct = holding.group_by(ENDS, use_threads=False).aggregate([])
        rows = zip(*(distinct[end].to_pylist() for end in ENDS), strict=True)
        return {user for row in rows if row not in pairs for user in row} & set(ids)

    return set().union(*edges.map(occurring).collect())


def _most_ids_recur(edges: Parts[pa.Table]) -> bool:
    sample: list[pa.Array] = []
    for table in edges.stream():
        sample += [chunk for end in ENDS for chunk in table[end].chunks]
        if sum(map(len, sample)) > 2 * _SAMPLE_ROWS:
            break
    times = pc.value_counts(pa.chunked_array(sample)).field("counts").to_numpy()
    return bool(2 * times[times > 1].sum() > times.sum())


def _require_names_of_these_users(
    source: Source, names: Parts[pa.Table], edges: Parts[pa.Table]
) -> None:
    def any_in_edges(ids: pa.Array) -> bool:
        def holds_one(table: pa.Table) -> bool:
            return any(pc.any(pc.is_in(table[end], ids)).as_py() for end in ENDS)

        return any(edges.map(holds_one).stream())

    example = None
    for ids in filter(len, names.map(lambda table: table["src"].combine_chunks()).stream()):
        # A few ids nearly always show it, and are far quicker to look for.
        if any_in_edges(ids[:: len(ids) // 1000 + 1]) or any_in_edges(ids):
            return
        example = ids[0]
    if example is not None:
        raise InputError(
            f"{source.file.name} names nobody in the edges: none of its ids, such as {example}, "
            "occurs there. Put the ids that the edges use in a column called id."
        )
