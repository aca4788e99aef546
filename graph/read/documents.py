"""Graph files that NetworkX parses whole: what GraphML, GEXF, GML and Pajek have in common."""

import warnings
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
lazy from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
lazy import networkx as nx

from tweetgraph.errors import InputError
from tweetgraph.graph.read.ends import choose_edge_columns
from tweetgraph.graph.read.ids import as_text, check_ids
from tweetgraph.graph.read.layout import EdgeLayout
from tweetgraph.graph.read.options import EdgeOptions
from tweetgraph.graph.read.vocabulary import WEIGHT_NAMES
from tweetgraph.sources.cells import Cells
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columns import Columns, plain_name
from tweetgraph.sources.faults import Kind
from tweetgraph.sources.layout import Document

_DOCUMENT = Document(512 << 20, "Export its edges as CSV or Parquet.")


class Edge(NamedTuple):
    src: object
    dst: object
    both_ways: bool
    attributes: Mapping[str, Any]


class Parsed(NamedTuple):
    users: list[object]
    edges: list[Edge]
    defaults: Mapping[str, Any]
    """For the attributes that an edge leaves out."""


@dataclass(frozen=True, kw_only=True)
class GraphDocument(EdgeLayout):
    name: str
    options: EdgeOptions
    document: Document | None = _DOCUMENT
    bytes_per_row: float = field(default=40, compare=False)
    seems_text: bool = True
    has_exact_ids: bool = True

    @property
    def unit(self) -> str:
        return "entry"

    @abstractmethod
    def read(self, text: str) -> Parsed: ...

    def parse(self, chunk: Chunk) -> pa.Table:
        if fault := chunk.findings.get(Kind.FATAL):
            raise InputError(f"{self.name}, line {fault.line + 1}: {fault.reason}.")
        users, edges, defaults = self._parsed(chunk.data.decode())
        attributes = dict.fromkeys([*(key for edge in edges for key in edge.attributes), *defaults])
        # The two ends are the format's own, whatever the attributes are called.
        names = [key for key in attributes if plain_name(key) not in ("source", "target", "type")]
        columns = Columns.named(self.name, ["source", "target", *names])
        if not columns.holding(WEIGHT_NAMES) and "value" not in self.options.stated_columns:
            # Newman's files, and many after them, call the weight `value`.
            header = ["weight" if name == "value" else name for name in columns.header]
            columns = Columns.named(self.name, header)
        choice = choose_edge_columns(columns, self.options)

        def column(at: int) -> pa.ChunkedArray:
            if at < 2:
                return _texts(edge[at] for edge in edges)
            key = names[at - 2]
            return _texts(edge.attributes.get(key, defaults.get(key)) for edge in edges)

        found = {name: column(at) for name, at in choice.positions.items()}
        chunk.table = pa.table(found)  # what a fault quotes
        found["both_ways"] = pa.chunked_array([[edge.both_ways for edge in edges]], pa.bool_())
        table = self.edges(Cells(chunk, found, np.arange(len(edges))))

        chunk.table = pa.table({"id": _texts(users)})
        return with_users(table, Cells(chunk, {"src": chunk.table["id"]}, np.arange(len(users))))

    def _parsed(self, text: str) -> Parsed:
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.read(text)
        except (nx.NetworkXError, SyntaxError, ValueError) as error:
            reason = str(error).partition("\n")[0][:200]
        except LookupError, TypeError, AttributeError, RuntimeError, StopIteration:
            reason = "it has a part that is missing, or of a kind that is not supported"
        raise InputError(
            f"{self.name} is not an edge list, and cannot be read as {self.description}: {reason}."
        )


def _texts(values: Iterable[object]) -> pa.ChunkedArray:
    texts = [None if value is None else str(value).encode(errors="replace") for value in values]
    return pa.chunked_array([pa.array(texts, pa.large_binary()).cast(pa.large_string())])


def with_users(edges: pa.Table, declared: Cells) -> pa.Table:
    """The edges, and a row with no dst for each declared user."""
    check_ids(declared, ["src"], are_exact=True)
    tables = [edges, pa.table(declared.columns)]
    if tables[0]["src"].type != tables[1]["src"].type:
        tables = [as_text(table) for table in tables]
    return pa.concat_tables(tables, promote_options="default")


def xml_tree(text: str, namespace: str) -> ElementTree.Element:
    """With every tag in the namespace that NetworkX expects, since tools write many or none."""
    root = ElementTree.fromstring(text.lstrip())
    own = root.tag[: root.tag.find("}") + 1]
    if own != f"{{{namespace}}}":
        for element in root.iter():
            element.tag = f"{{{namespace}}}{element.tag.removeprefix(own)}"
    return root


def labels_or_ids(labels: Mapping[Any, object]) -> dict[Any, object]:
    """Each user by their label where all have distinct ones, and otherwise by their id."""
    distinct = {str(label).strip() for label in labels.values() if label is not None} - {""}
    return dict(labels) if len(distinct) == len(labels) else {user: user for user in labels}


def require_ends(elements: Iterable[Any]) -> None:
    """NetworkX would take a missing end for a user called None."""
    if any(edge.get("source") is None or edge.get("target") is None for edge in elements):
        raise ValueError("an edge has no source or no target")
