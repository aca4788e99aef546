"""Pajek: numbered vertices, then sections of arcs, of edges, or a matrix. A weight is 1 if unsaid.

NetworkX reads everything below the first section of links as more of the same, so each section is
handed to it alone.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
lazy import networkx as nx

from tweetgraph.graph.read.documents import Edge, GraphDocument, Parsed, labels_or_ids
from tweetgraph.graph.read.layout import EdgeFormat, EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.sources.detect import Format
from tweetgraph.sources.head import Head

_MAX_VERTICES = 50_000_000
_OPENING = re.compile(r"((%|/\*).*+\s++)*+\*(network\b|vertices\s+\d)", re.IGNORECASE)
_VERTEX = re.compile(
    # After a label come numbers or a shape. Any other word means that the label lacks its quotes.
    r'(\d+)(?:\s+(?:"((?:\\.|[^"\\])*+|.*?)"|([^"\s]\S*))'
    r"(?=$|\s+(?:[-+.\d\[]|ellipse|box|diamond|triangle|[ib]c\b|[xy]_fact))|$)"
)
# NetworkX puts a backslash before a quote. Pajek and igraph write a character by its number.
_ESCAPE = re.compile(r'\\(["\\])|&#\d{1,7};')


@dataclass(frozen=True, kw_only=True)
class Pajek(GraphDocument):
    bytes_per_row: float = field(default=10, compare=False)

    def read(self, text: str) -> Parsed:
        labels: dict[str, object] | None = None
        links: list[Edge] = []
        is_network = True
        for keyword, rest, lines in _sections(text):
            if keyword in ("network", "partition", "vector", "permutation", "cluster", "hierarchy"):
                is_network = keyword == "network"  # the others give each vertex a value
            elif is_network and keyword == "vertices":
                if labels is not None:
                    raise ValueError("it holds more than one network")
                labels = _vertices(int(rest.split()[0]), lines)
            elif is_network:
                links += _links(keyword, lines, len(labels or ()))
        users = labels_or_ids(labels or {})
        if unknown := {end for link in links for end in link[:2]} - users.keys():
            raise ValueError(f"it links vertex {min(map(str, unknown))}, which it does not declare")
        edges = [link._replace(src=users[link.src], dst=users[link.dst]) for link in links]
        return Parsed(list(users.values()), edges, {"weight": 1})


def _sections(text: str) -> Iterator[tuple[str, str, list[str]]]:
    parts = re.split(r"^[ \t]*\*(\w+)(.*)$", text, flags=re.MULTILINE)
    for keyword, rest, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = [line for line in map(str.strip, body.split("\n")) if line[:1] not in "%"]
        yield keyword.lower(), rest, lines


def _vertices(count: int, lines: list[str]) -> dict[str, object]:
    """Each one's label by its number. NetworkX would merge those that share a label."""
    if count > _MAX_VERTICES:
        raise ValueError(f"it declares more than the limit of {_MAX_VERTICES:,} vertices")
    labels: dict[str, object] = {}
    for line in lines:
        if not (found := _VERTEX.match(line)):
            raise ValueError(f"this is not a vertex, or its label needs quotes: {line}")
        label = found[2] or found[3]
        labels[found[1]] = label and _ESCAPE.sub(lambda at: at[1] or html.unescape(at[0]), label)
    if len(labels) >= count:  # and so they may be numbered from 0
        return labels
    return {str(number + 1): None for number in range(count)} | labels


def _links(keyword: str, lines: list[str], count: int) -> list[Edge]:
    if keyword in ("arcs", "edges"):
        graph = nx.parse_pajek(["*vertices 0", "*arcs", *lines])
        if graph.number_of_edges() != len(lines):
            raise ValueError(f"a line below *{keyword} has only one vertex")
    elif keyword in ("arcslist", "edgeslist"):
        graph = nx.parse_adjlist(lines, create_using=nx.MultiDiGraph)
    elif keyword == "matrix":
        cells = np.array(" ".join(lines).split(), float)
        if len(cells) != count * count:
            raise ValueError("its matrix is not square")
        numbers = [str(number + 1) for number in range(count)]
        graph = nx.from_numpy_array(
            cells.reshape(count, count), create_using=nx.DiGraph, nodelist=numbers
        )
    else:
        raise ValueError(f"*{keyword} is not supported")
    both_ways = keyword.startswith("edges")
    return [Edge(src, dst, both_ways, data) for src, dst, data in graph.edges(data=True)]


def recognises(head: Head, options: EdgeOptions) -> bool:
    return bool(_OPENING.match(head.opening))


def layout(head: Head, options: EdgeOptions) -> EdgeLayout:
    return Pajek(description="Pajek", name=head.file.name, options=options)


FORMAT: EdgeFormat = Format("pajek", recognises, layout)
