"""A map of the users: a still picture, and the data with which map.js replaces it."""

from html import escape
from typing import Any

import numpy as np

from tweetgraph.graph.blocks.graph import BlockGraph
from tweetgraph.jobs.report.charts import shortened
from tweetgraph.jobs.report.layout import force_layout
from tweetgraph.kernels.compiled import Vector

COLOURS = (
    *("#2f6db5", "#d9730d", "#2e8b57", "#c0392b", "#7d5ba6", "#8c5a3c"),
    *("#d4569f", "#13a3b8", "#9a9c1a", "#26345c", "#b4bcc6"),
)
"""The last is for every smaller community."""
MOST_USERS = 2000
_MOST_COMMUNITIES = 400
_MOST_LINKS, _MOST_DRAWN_LINKS = 30_000, 6000
_SIDE, _LABELS = 1000, 14


class UserMap:
    def __init__(self, graph: BlockGraph, camps: Vector, rank: Vector) -> None:
        self.users = _leading(camps, rank)
        """Their numbers in the graph, highest rank first."""
        src, dst = _links_among(graph, self.users)
        self._camps = np.unique(camps[self.users], return_inverse=True)[1]
        places = force_layout(src, dst, self._camps)
        self._x, self._y = np.round(_SIDE / 2 * (1 + 0.93 * places)).astype(int).tolist()
        self._links = _spread_evenly(src, dst)[:_MOST_LINKS]
        self._is_whole = len(src) <= _MOST_LINKS and len(self.users) == graph.size
        own, least = rank[self.users], min(9, max(2.5, 90 / np.sqrt(len(self.users))))
        self._radii = np.round(least + 12 * np.sqrt((own - own.min()) / own.max()), 1).tolist()

    def _labelled(self) -> list[int]:
        """Each large community's leader and then the others, where no label is too near."""
        leaders = np.unique(self._camps, return_index=True)[1]
        largest = leaders[np.argsort(-np.bincount(self._camps), kind="stable")][: len(COLOURS) - 1]
        chosen: list[int] = []
        x, y = self._x, self._y
        for user in [*largest.tolist(), *range(min(len(x), 4 * _LABELS))]:
            if all(abs(x[user] - x[o]) > 220 or abs(y[user] - y[o]) > 50 for o in chosen):
                chosen.append(user)
        return chosen[:_LABELS]

    def data(self, names: list[str], colours: Vector) -> dict[str, Any]:
        return {
            **{"x": self._x, "y": self._y, "radii": self._radii, "side": _SIDE, "names": names},
            **{"palette": COLOURS, "colours": colours.tolist(), "labelled": self._labelled()},
            **{"links": self._links.tolist(), "drawn": _MOST_DRAWN_LINKS, "whole": self._is_whole},
        }

    def svg(self, names: list[str], colours: Vector) -> str:
        x, y, radii = self._x, self._y, self._radii
        lines = (f"M{x[a]} {y[a]}L{x[b]} {y[b]}" for a, b in self._links[:_MOST_DRAWN_LINKS])
        dots = (
            f'<circle cx="{x[u]}" cy="{y[u]}" r="{radii[u]}" fill="{COLOURS[colours[u]]}"/>'
            for u in reversed(range(len(x)))
        )
        labels = (
            f'<text x="{min(max(x[u], 110), _SIDE - 110)}" y="{y[u] - radii[u] - 5:.0f}">'
            f"{escape(shortened(names[u]))}</text>"
            for u in self._labelled()
        )
        return (
            f'<svg class="still" viewBox="0 0 {_SIDE} {_SIDE}" role="img" aria-label="Map">'
            f'<path d="{"".join(lines)}"/>{"".join(dots)}{"".join(labels)}</svg>'
        )


def _leading(camps: Vector, rank: Vector) -> Vector:
    """Each of the largest communities' first user, and then the same share of each."""
    by_rank, sizes = np.argsort(-rank, kind="stable"), np.bincount(camps)
    grouped = by_rank[np.argsort(camps[by_rank], kind="stable")]
    place = np.empty(len(rank))
    place[grouped] = np.arange(len(rank)) - (np.cumsum(sizes) - sizes)[camps[grouped]]
    is_large = np.zeros(len(sizes), bool)
    is_large[np.argsort(-sizes, kind="stable")[:_MOST_COMMUNITIES]] = True
    turn = np.where(is_large[camps], place / sizes[camps], 1)
    is_chosen = np.zeros(len(rank), bool)
    is_chosen[by_rank[np.argsort(turn[by_rank], kind="stable")[:MOST_USERS]]] = True
    return by_rank[is_chosen[by_rank]]


def _links_among(graph: BlockGraph, users: Vector) -> tuple[Vector, Vector]:
    """Each pair once, by their places among the users."""
    _, starts, neighbours, _ = graph.follows().whole()
    places = np.full(graph.size, -1)
    places[users] = np.arange(len(users))
    is_linked = np.zeros((len(users), len(users) + 1), bool)  # the last column is for anyone else
    for place, user in enumerate(users):
        is_linked[place, places[neighbours[starts[user] : starts[user + 1]]]] = True
    src, dst = np.nonzero(np.triu(is_linked[:, :-1] | is_linked[:, :-1].T, 1))
    return src, dst


def _spread_evenly(src: Vector, dst: Vector) -> Vector:
    """The links in an order that leaves every user some, wherever it is cut off."""
    degrees = np.bincount(np.r_[src, dst, 0])
    turns = np.random.default_rng(0).random(len(src)) * np.minimum(degrees[src], degrees[dst])
    return np.column_stack([src, dst])[np.argsort(turns)]
