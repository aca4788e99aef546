"""Write users with their scores, and their edges, as GEXF or GraphML."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.codes import Places
from tweetgraph.kernels.compiled import joined
from tweetgraph.result import Links
from tweetgraph.sinks.formats import as_text, concat, to_bytes

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_ESCAPES = {mark: f"&#{ord(mark)};" for mark in '&<>"\t\n\r'}
# XML cannot hold these even as references, so they become Unicode's pictures of them.
_PICTURES = {chr(code): chr(0x2400 + code) for code in range(32) if chr(code) not in "\t\n\r"}
_PICTURES |= {"\ufffe": "\ufffd", "\uffff": "\ufffd"}
_AWKWARD = r'[&<>"\x00-\x1f\x{fffe}\x{ffff}]'
_LABELS = ("component", "community")  # as numbers, long ids would be rounded
_ROWS_AT_ONCE = 1 << 16


def write_graph(users: pa.Table, links: Links, path: Path, suffix: str) -> None:
    ids, known = _node_ids(joined(users["id"])), Places(users["id"])
    scores = users.drop_columns("id")

    def edges() -> Iterator[tuple[pa.Array, pa.Array, pa.Array | None]]:
        """Those between the users that have rows."""
        for table in links.tables().stream():
            src, dst = (known.of(table[end]) for end in ("src", "dst"))
            is_kept = pc.and_(src.is_valid(), dst.is_valid())
            has_weights = "weight" in table.column_names
            weights = as_text(joined(table["weight"]).filter(is_kept)) if has_weights else None
            yield ids.take(src.filter(is_kept)), ids.take(dst.filter(is_kept)), weights

    direction = "directed" if links.is_directed else "undirected"
    with path.open("wb") as file:
        for text in (_gexf if suffix == ".gexf" else _graphml)(ids, scores, edges(), direction):
            file.write(text.encode() if isinstance(text, str) else to_bytes(text))


Edges = Iterator[tuple[pa.Array, pa.Array, pa.Array | None]]


def _gexf(ids: pa.Array, scores: pa.Table, edges: Edges, direction: str) -> Iterator[pa.Array]:
    yield f'{_DECLARATION}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield f'<graph defaultedgetype="{direction}" mode="static">\n<attributes class="node">\n'
    for field in scores.schema:
        yield f'<attribute id="{field.name}" title="{field.name}" type="{_type(field)}"/>\n'
    yield "</attributes>\n<nodes>\n"
    for own, values in _rows(ids, scores):
        label = pc.coalesce(values["name"], own) if "name" in values else own
        cells = (
            concat(f'<attvalue for="{name}" value="', column, '"/>').fill_null("")
            for name, column in values.items()
        )
        opening = '<node id="', own, '" label="', label, '"><attvalues>'
        yield concat(*opening, *cells, "</attvalues></node>\n")
    yield "</nodes>\n<edges>\n"
    count = 0
    for src, dst, weights in edges:
        numbers = as_text(pa.array(range(count, count := count + len(src)), pa.int64()))
        weight = () if weights is None else ('" weight="', weights)
        yield concat('<edge id="', numbers, '" source="', src, '" target="', dst, *weight, '"/>\n')
    yield "</edges>\n</graph>\n</gexf>\n"


def _graphml(ids: pa.Array, scores: pa.Table, edges: Edges, direction: str) -> Iterator[pa.Array]:
    yield f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for field in scores.schema:
        name = field.name
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{_type(field)}"/>\n'
    first = next(edges)
    if first[2] is not None:
        yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield f'<graph edgedefault="{direction}">\n'
    for own, values in _rows(ids, scores):
        cells = (
            concat(f'<data key="{name}">', column, "</data>").fill_null("")
            for name, column in values.items()
        )
        yield concat('<node id="', own, '">', *cells, "</node>\n")
    for src, dst, weights in chain([first], edges):
        ending = ("/>",) if weights is None else ('><data key="weight">', weights, "</data></edge>")
        yield concat('<edge source="', src, '" target="', dst, '"', *ending, "\n")
    yield "</graph>\n</graphml>\n"


def _type(field: pa.Field) -> str:
    if pa.types.is_floating(field.type):
        return "double"
    return "long" if pa.types.is_integer(field.type) and field.name not in _LABELS else "string"


def _rows(ids: pa.Array, scores: pa.Table) -> Iterator[tuple[pa.Array, dict[str, pa.Array]]]:
    for first in range(0, len(ids), _ROWS_AT_ONCE):
        some = scores.slice(first, _ROWS_AT_ONCE)
        values = {name: _escaped(joined(some[name])) for name in some.column_names}
        yield ids.slice(first, _ROWS_AT_ONCE), values


def _escaped(column: pa.Array) -> pa.Array:
    texts, table = as_text(column), str.maketrans(_ESCAPES | _PICTURES)
    if column.type != texts.type:
        return texts
    is_awkward = pc.match_substring_regex(texts, _AWKWARD).fill_null(False)
    escaped = [text.translate(table) for text in texts.filter(is_awkward).to_pylist()]
    return pc.replace_with_mask(texts, is_awkward, pa.array(escaped, texts.type))


def _node_ids(users: pa.Array) -> pa.Array:
    """Two users stay two, even if a picture of a character makes their ids alike."""
    ids = _escaped(users)
    if users.type != ids.type or len(ids.unique()) == len(ids):
        return ids
    texts, taken = ids.to_pylist(), set(ids.to_pylist())
    for row, user in enumerate(users.to_pylist()):
        while not _PICTURES.keys().isdisjoint(user) and texts[row] in taken:
            texts[row] += f" ({row + 1})"
        taken.add(texts[row])
    return pa.array(texts, ids.type)
