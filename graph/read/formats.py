"""Tell an edge file's format from its name and head, and settle its layout."""

import re
from dataclasses import replace

import pyarrow as pa

from tweetgraph.errors import InputError
from tweetgraph.files.cells import SEPARATORS, Dialect
from tweetgraph.files.head import Head
from tweetgraph.files.json_lines import decode_json
from tweetgraph.graph.options import GraphOptions
from tweetgraph.graph.read.delimited import delimited_layout
from tweetgraph.graph.read.headers import Columns, choose_columns, parse_columns_option
from tweetgraph.graph.read.layouts import (
    Adjacency,
    DelimitedEdges,
    EdgeLayout,
    JsonEdges,
    ParquetEdges,
)

_SPACES = Dialect(" ", has_comments=True)


def edge_layout(head: Head, options: GraphOptions) -> EdgeLayout:
    wanted, weighted = parse_columns_option(options.columns), options.weighted
    match options.format or _format_of(head):
        case "parquet":
            return _parquet(head, wanted, weighted)
        case "jsonl":
            return _json_lines(head, wanted, weighted)
        case "mtx":
            return _matrix_market(head, weighted)
        case "dimacs":
            return _dimacs(head, weighted)
        case "adjacency":
            return _adjacency(head, weighted, bool(options.header))
        case other:
            layout = delimited_layout(head, wanted, weighted=weighted, has_header=options.header)
            return _konect(head, layout) if other == "konect" else layout


def _format_of(head: Head) -> str:
    if head.parquet:
        return "parquet"
    first = head.first_line
    if first.lower().startswith("%%matrixmarket"):
        return "mtx"
    is_dimacs = re.match(r"[cp]\b", first) and re.search(rb"^p\s+sp\s+\d+\s+\d+", head.data, re.M)
    if head.file.suffix == ".gr" or is_dimacs:
        return "dimacs"
    if first.startswith('{"'):
        return "jsonl"
    if re.match(
        r"<\?xml|<gexf|<graphml|\*vertices|graph\s*\[|(di)?graph\b.*\{|[\[{]$", first, re.I
    ):
        raise InputError(f"{head.file.name} is not an edge list. Export its edges as CSV.")
    return "konect" if re.match(r"%\s*(sym|bip)\b", first) else "edges"


def _konect(head: Head, layout: DelimitedEdges) -> EdgeLayout:
    if "bip" in head.first_line:
        raise InputError(
            f"{head.file.name} says that it is bipartite, so 1 on the left is not 1 on the "
            "right. Give the sides different ids, or pass --format edges to read them as the same."
        )
    return replace(layout, is_symmetric=True, description=f"{layout.description} and back")


def _named_columns(head: Head, names: list[str], wanted: list[str], weighted: bool) -> list[str]:
    at = choose_columns(head.file.name, names, len(names), wanted, weighted=weighted)
    return [names[position] for position in (at.src, at.dst, at.weight) if position is not None]


def _parquet(head: Head, wanted: list[str], weighted: bool) -> EdgeLayout:
    schema = head.parquet_schema
    names = _named_columns(head, schema.names, wanted, weighted)
    for name in names[:2]:
        require_id_type(head, schema.field(name))
    return ParquetEdges(
        description=f"Parquet edges, {names[0]} follows {names[1]}",
        parquet_columns=tuple(names),
        weighted=weighted,
        declared_rows=head.parquet and head.parquet.num_rows,
    )


def require_id_type(head: Head, column: pa.Field) -> None:
    if pa.types.is_floating(column.type) or pa.types.is_nested(column.type):
        raise InputError(
            f"{head.file.name}: column {column.name} holds {column.type}, which cannot hold "
            "ids exactly. Export the ids as integers or text."
        )


def _json_lines(head: Head, wanted: list[str], weighted: bool) -> EdgeLayout:
    try:
        keys = list(dict(decode_json(head.first_line.encode())))
    except (ValueError, TypeError):
        raise InputError(f"{head.file.name} does not start with a JSON object on a line.") from None
    names = _named_columns(head, list(map(str, keys)), wanted, weighted)
    return JsonEdges(
        description=f"JSON Lines edges, {names[0]} follows {names[1]}",
        keys=tuple(names),
        weighted=weighted,
        bytes_per_row=head.bytes_per_line,
    )


def _matrix_market(head: Head, weighted: bool) -> EdgeLayout:
    banner, rows = head.first_line.lower().split(), head.rows(_SPACES)
    size = rows[0].cells if rows else []
    is_square = len(size) == 3 and all(map(str.isdecimal, size)) and size[0] == size[1]
    if not is_square or {"array", "complex", "skew-symmetric"} & set(banner):
        raise InputError(
            f"{head.file.name} is not a graph in Matrix Market form: that is a square "
            "`coordinate` matrix of patterns, integers or reals."
        )
    width = 2 if "pattern" in banner else 3
    is_symmetric = "symmetric" in banner
    return DelimitedEdges(
        description=f"Matrix Market edges{', each both ways' * is_symmetric}",
        start=head.start_after(rows[0]),
        dialect=_SPACES,
        columns=choose_columns(head.file.name, None, width, [], weighted=weighted),
        widths=(width, width),
        weighted=weighted,
        is_symmetric=is_symmetric,
        declared_rows=int(size[2]),
    )


def _dimacs(head: Head, weighted: bool) -> EdgeLayout:
    problem = next((row for row in head.rows(_SPACES) if row.cells[0] != "c"), None)
    if not problem or not re.fullmatch(r"p sp \d+ \d+", " ".join(problem.cells)):
        raise InputError(f"{head.file.name} is not DIMACS: it has no `p sp NODES ARCS` line.")
    return DelimitedEdges(
        description="DIMACS arcs",
        start=head.start_after(problem),
        dialect=_SPACES,
        columns=Columns(1, 2, 3 if weighted else None),
        widths=(4, 4),
        row_tag="a",
        weighted=weighted,
        declared_rows=int(problem.cells[3]),
    )


def _adjacency(head: Head, weighted: bool, has_header: bool) -> EdgeLayout:
    if weighted:
        raise InputError(f"{head.file.name} is an adjacency list, which has no weights.")
    lines = [line for line in head.lines if not line.lstrip('" ').startswith(("#", "%"))]
    bare = re.sub(r'"[^"]*"', "", "\n".join(lines))
    found = [separator for separator in SEPARATORS if separator in bare]
    if re.search(r"\d\t", bare) and re.search(r"\d,\d", bare):
        raise InputError(f"{head.file.name} splits its ids by both tabs and commas. Use one.")
    # Tabs keep the spaces in text ids, but among numbers any white space splits.
    separator = " " if not found or not re.search(r"[^\d\s-]", bare) else found[0]
    rows = head.rows(Dialect(separator, has_comments=True))
    layout = Adjacency(
        description=f"a {Dialect(separator)} adjacency list", separator=separator, bytes_per_row=8
    )
    return replace(layout, start=head.start_after(rows[0])) if has_header and rows else layout
