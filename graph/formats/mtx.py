"""Matrix Market's coordinate form: a banner, a line of sizes, then a follow on each line."""

from tweetgraph.errors import InputError
from tweetgraph.graph.read.ends import choose_edge_columns
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.rows import DelimitedEdges
from tweetgraph.sources.detect import Format
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.head import Head

_SPACES = Dialect(" ", Comments.ALL)


def recognises(head: Head, options: EdgeOptions) -> bool:
    # Network Repository's files have one % where the standard has two.
    return head.opening.startswith("%") and head.opening.lstrip("% ")[:12].lower() == "matrixmarket"


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    banner, rows = head.first_line.lower().split(), head.rows(_SPACES)
    size = rows[0].cells if rows else []
    is_square = (
        len(size) == 3 and all(n.isdecimal() and len(n) < 19 for n in size) and size[0] == size[1]
    )
    if not is_square or {"array", "complex", "skew-symmetric"} & set(banner):
        raise InputError(
            f"{head.file.name} is not a graph in Matrix Market form: that is a square "
            "`coordinate` matrix of patterns, integers or reals."
        )
    width = rows[1].width if len(rows) > 1 and rows[1].width in (2, 3) else 2
    is_symmetric = "symmetric" in banner
    return DelimitedEdges(
        description=f"Matrix Market edges{', each both ways' if is_symmetric else ''}",
        start=head.start(rows[0]),
        dialect=_SPACES,
        choice=choose_edge_columns(head.columns([], width), options),
        widths=(width, width),
        is_symmetric=is_symmetric,
        declared_users=int(size[0]),
        declared_rows=int(size[2]),
    )


FORMAT: EdgeFormat = Format("mtx", recognises, layout)
