"""An edge list: a follow on each row, in columns split by spaces, tabs, commas or the like."""

from collections import Counter
from dataclasses import replace

from tweetgraph.graph.read import shapes
from tweetgraph.graph.read.ends import choose_edge_columns, describe_ends, named_ends
from tweetgraph.graph.read.header import Header, edge_dialect, find_header
from tweetgraph.graph.read.ids import ENDS, is_number_or_gap
from tweetgraph.graph.read.layout import EdgeFormat, not_an_edge_list
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.rows import DelimitedEdges
from tweetgraph.graph.read.vocabulary import WEIGHT_NAMES, is_no_user
from tweetgraph.graph.read.weights import doubtful_marks, is_number
from tweetgraph.sources.cells import Row
from tweetgraph.sources.columns import Choice, Columns
from tweetgraph.sources.delimited import usual_width
from tweetgraph.sources.detect import Format
from tweetgraph.sources.dialect import Comments, Dialect
from tweetgraph.sources.head import Head


def layout(head: Head, options: EdgeOptions) -> DelimitedEdges:
    dialect = edge_dialect(head, options)
    header = find_header(head, dialect, options)
    rows = [row for row in head.rows(dialect) if not header or row.line > header.row.line]
    columns = _columns(head, header, rows, options)
    choice = _choice(columns, header, options)
    ends = [choice.positions[end] for end in ENDS if end in choice.positions]
    _require_plausible(head, rows, dialect, columns, choice, options)

    seems_text = 2 * sum(all(is_number_or_gap(r.cell(at)) for at in ends) for r in rows) <= len(
        rows
    )
    names = tuple(header.names) if header and not header.is_comment else ()
    if names and seems_text and options.comments is None:  # there `#tea` is an id
        dialect = replace(dialect, comments=Comments.SPACED)
    if dialect.separator == "\t" and not head.separator and _mixes_in_spaces(rows, seems_text):
        dialect = replace(dialect, falls_back_to_spaces=True)
    weights = [row.cell(choice.positions["weight"]) for row in rows if "weight" in choice.positions]
    is_undecided = not header and options.header is None
    if is_undecided:
        shapes.require_first_like_the_rest(head, rows)
    title = f" on line {header.row.line + 1}" if header and header.row.line else ""
    return DelimitedEdges(
        description=f"{f'sheet {head.sheet}' if head.sheet else f'{dialect} edges'}, "
        f"{f'header{title}' if header else 'no header'}, {describe_ends(choice)}",
        start=head.start(header.row if header else None),
        dialect=dialect,
        choice=choice,
        widths=_widths(dialect, columns, rows, has_header=bool(names), options=options),
        header=names,
        finds_headers=options.header is None or (options.header and not seems_text),
        doubts_comments=options.comments is None,
        possible_header=_possible_header(head, dialect, rows, ends) if is_undecided else None,
        possible_count=shapes.possible_count(rows) if is_undecided else None,
        doubtful_marks=doubtful_marks(weights, dialect.separator),
        bytes_per_row=head.bytes_per_line,
        seems_text=seems_text,
    )


def _columns(head: Head, header: Header | None, rows: list[Row], options: EdgeOptions) -> Columns:
    widest = max((row.width for row in rows), default=3)
    if not header:
        if 2 * sum(row.width > 1 for row in rows) < len(rows) and not head.file.partition:
            step = "If a mark other than a space, tab, comma, semicolon or bar does, give it with "
            raise not_an_edge_list(
                head, "has few lines that split into two ids", f"{step}--separator."
            )
        return head.columns([], widest if options.columns or not rows else usual_width(rows))
    is_short = bool(rows) and all(len(row.cells) > len(header.names) for row in rows)
    by_position = options.columns and all(map(str.isdecimal, options.stated_columns))
    if is_short and not by_position:
        raise head.doubt(
            rows[0].line,
            "the rows have more cells than the header",
            {
                "an id holds the separator": "give it quotes",
                "the first cell is a row's number": "pass --columns 2,3",
                "the last cells have no name": "pass --columns 1,2",
            },
        )
    return head.columns(header.names, widest if is_short else 0)


def _choice(columns: Columns, header: Header | None, options: EdgeOptions) -> Choice:
    is_loosely_named = header and header.is_comment and not columns.holding(WEIGHT_NAMES)
    if is_loosely_named and columns.width > 2 and not is_no_user(columns.names[2]):
        # Nobody writes a comment for a program, so `# from to length` has its weight there.
        columns = replace(columns, header=[*columns.header[:2], "weight", *columns.header[3:]])
    return choose_edge_columns(columns, options)


def _require_plausible(
    head: Head,
    rows: list[Row],
    dialect: Dialect,
    columns: Columns,
    choice: Choice,
    options: EdgeOptions,
) -> None:
    ends = [choice.positions[end] for end in ENDS if end in choice.positions]
    if options.format != "edges":
        shapes.require_single_ids(head, rows, ends)
    if not options.columns and not named_ends(columns):
        if ends[0] and not all(is_number_or_gap(row.cell(0)) for row in rows):
            raise head.doubt(
                rows[0].line,
                "the first column has no name, and holds no row numbers",
                {"it holds the followers": "pass --columns 1,2", "not": "pass --columns 2,3"},
            )
        has_weight = ends[1] + 1 in columns.holding(WEIGHT_NAMES)
        by_spaces = dialect.separator == " " and not columns.header
        shapes.require_plausible_ends(
            head, rows, ends[0], by_spaces=by_spaces, has_weight=has_weight
        )
    at = choice.positions.get("weight")
    if at is not None and not columns.header and len(options.stated_columns) < 3:
        shapes.require_plausible_weights(head, rows, ",".join(str(end + 1) for end in ends), at)


def _mixes_in_spaces(rows: list[Row], seems_text: bool) -> bool:
    has_spaced_ids = any(" " in cell for row in rows if row.width > 1 for cell in row.cells)
    is_mixed = any(row.width == 1 and " " in row.cell(0) for row in rows[1:])
    return not has_spaced_ids and (is_mixed or not seems_text)


def _widths(
    dialect: Dialect, columns: Columns, rows: list[Row], *, has_header: bool, options: EdgeOptions
) -> tuple[int, int] | None:
    if has_header:
        # Between spaces an empty cell vanishes, and those after it move up.
        is_exact = dialect.separator == " " and not options.columns
        return columns.width if is_exact else 0, columns.width
    if options.columns:
        return None
    filled = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    fewest = filled.most_common(1)[0][0] if filled else 2
    return fewest, max(fewest, columns.width if rows else 2)


def _possible_header(
    head: Head, dialect: Dialect, rows: list[Row], ends: list[int]
) -> tuple[str, str] | None:
    """Tables like these usually have a header, so text that the head never repeats may be one."""
    is_table = head.sheet or head.file.suffix in (".csv", ".tsv") or dialect.separator in ",;"
    first = next((row for row in rows if len(row.cells) > 1), None)
    if not is_table or not first or len(ends) < 2:
        return None
    if any(is_number(cell) or is_number_or_gap(cell) for cell in first.cells):
        return None
    src, dst = (first.cell(at) for at in ends)
    others = {row.cell(at) for row in rows if row.cells != first.cells for at in ends}
    return (src, dst) if src and dst and not others & {src, dst} else None


FORMAT: EdgeFormat = Format("edges", lambda head, options: True, layout)
