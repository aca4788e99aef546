"""The three phases of Leiden's method, each over a share of a level's nodes.

A node's links to each group are summed in a thread's own dense table, and ties go to the lowest
group, so nothing depends on the order of a row or on how the nodes were shared out.
"""

from typing import NamedTuple

import numpy as np

from tweetgraph.kernels.compiled import Vector, kernel
from tweetgraph.kernels.intrinsics import prefetch

_AHEAD = 4


class Level(NamedTuple):
    """A graph whose nodes are groups of users, without the edges inside them."""

    starts: Vector
    neighbours: Vector
    weights: Vector
    """All above zero, or empty where all are 1."""
    strengths: Vector
    """Each node's sum of weights, with those inside it."""
    scale: float
    """The resolution over the sum of all strengths."""


class Table(NamedTuple):
    links: Vector
    """Zero between uses."""
    touched: Vector


class Moves(NamedTuple):
    """Each node's best community, and how many more links it has there than in its own."""

    nodes: Vector
    targets: Vector
    gains: Vector


@kernel
def _add_links(level: Level, node: int, groups: Vector, table: Table, count: int) -> int:
    """Add the node's links to each group. Gives how many groups are touched so far."""
    links, touched = table
    is_weighted = len(level.weights) > 0
    for edge in range(level.starts[node], level.starts[node + 1]):
        group = np.uint32(groups[np.uint32(level.neighbours[np.uint64(edge)])])
        touched[np.uint64(count)] = group
        count += links[group] == 0  # no branch: it would be mispredicted often
        links[group] += level.weights[np.uint64(edge)] if is_weighted else 1.0
    return count


@kernel
def _fetch_ahead(level: Level, nodes: Vector, at: int, groups: Vector) -> None:
    """Start to load what the next few nodes need, which lies anywhere in memory."""
    last = len(nodes) - 1
    prefetch(level.starts, nodes[min(at + 3 * _AHEAD, last)])
    prefetch(level.neighbours, level.starts[nodes[min(at + 2 * _AHEAD, last)]])
    start, end = level.starts[nodes[min(at + _AHEAD, last)] :][:2]
    for edge in range(start, min(end, start + 16)):
        prefetch(groups, level.neighbours[edge])


@kernel
def choose_moves(
    level: Level,
    nodes: Vector,
    community: Vector,
    totals: Vector,
    is_unsettled: Vector,
    table: Table,
    is_alone: bool,
) -> Moves:
    """With `is_alone` no other thread is looking, so each move is made at once."""
    links, touched = table
    moves = Moves(np.empty_like(nodes), np.empty_like(nodes), np.empty(len(nodes)))
    found = 0
    for at, node in enumerate(nodes):
        _fetch_ahead(level, nodes, at, community)
        soon = nodes[min(at + _AHEAD // 2, len(nodes) - 1)]
        for edge in range(level.starts[soon], min(level.starts[soon + 1], level.starts[soon] + 16)):
            prefetch(links, community[level.neighbours[edge]])
            prefetch(totals, community[level.neighbours[edge]])
        if is_alone:
            if not is_unsettled[node]:
                continue
            is_unsettled[node] = False
        count = _add_links(level, node, community, table, 0)
        own, strength = community[node], level.strengths[node]
        cost, stay = strength * level.scale, links[own]
        best, best_links = np.int64(own), stay
        best_score = stay - cost * (totals[own] - strength)
        spare = len(community) + node  # where it can be by itself
        if best_score < 0 and spare != own and totals[spare] == 0:
            best, best_links, best_score = spare, 0.0, 0.0
        for other in touched[:count]:
            score = links[other] - cost * totals[other]
            if other != own and (
                score > best_score or (score == best_score and own != best > other)
            ):
                best, best_links, best_score = np.int64(other), links[other], score
            links[other] = 0
        if best != own:
            moves.nodes[found], moves.targets[found] = node, best
            moves.gains[found], found = best_links - stay, found + 1
            for other in level.neighbours[level.starts[node] : level.starts[node + 1]]:
                # Writing a flag that is set would take its cache line from the other threads.
                if not is_unsettled[np.uint32(other)] and community[np.uint32(other)] != best:
                    is_unsettled[np.uint32(other)] = True
            if is_alone:
                community[node] = best
                totals[own] -= strength
                totals[best] += strength
    return Moves(moves.nodes[:found], moves.targets[:found], moves.gains[:found])


@kernel
def make_moves(
    level: Level, moves: Moves, community: Vector, totals: Vector, is_unsettled: Vector
) -> None:
    """Each only if it still pays, after those before it."""
    for at, node in enumerate(moves.nodes):
        own, target, strength = community[node], moves.targets[at], level.strengths[node]
        cost = strength * level.scale * (totals[target] - totals[own] + strength)
        if moves.gains[at] > cost:
            community[node] = target
            totals[own] -= strength
            totals[target] += strength
        else:
            is_unsettled[node] = True


@kernel
def take_unsettled(nodes: Vector, is_unsettled: Vector) -> Vector:
    taken = nodes[is_unsettled[nodes]]
    is_unsettled[taken] = False
    return taken


@kernel
def refine(
    level: Level, nodes: Vector, community: Vector, parts: Vector, totals: Vector, table: Table
) -> None:
    """Within whole communities, join each node that is still alone to its best neighbouring part.

    A part grows only along its edges and never loses a node, so it is connected.
    """
    links, touched = table
    is_weighted = len(level.weights) > 0
    for at, node in enumerate(nodes):
        _fetch_ahead(level, nodes, at, community)
        own, strength, count = community[node], level.strengths[node], 0
        if totals[node] < 0:
            continue
        for edge in range(level.starts[node], level.starts[node + 1]):
            other = np.uint32(level.neighbours[np.uint64(edge)])
            if community[other] == own:
                part = np.uint32(parts[other])
                touched[np.uint64(count)] = part
                count += links[part] == 0
                links[part] += level.weights[np.uint64(edge)] if is_weighted else 1.0
        best, best_score = np.int64(node), 0.0
        for part in touched[:count]:
            score = links[part] - strength * level.scale * abs(totals[part])
            if score > best_score or (score == best_score and node != best > part):
                best, best_score = np.int64(part), score
            links[part] = 0
        if best != node:  # a total below zero marks a part that has been joined
            parts[node], totals[best] = best, -(abs(totals[best]) + strength)


@kernel
def merge_rows(
    level: Level, members: Vector, parts: Vector, table: Table
) -> tuple[Vector, Vector, Vector]:
    """The next level's rows for whole parts, whose members are side by side: lengths first."""
    links, touched = table
    most = sum(level.starts[members + 1] - level.starts[members])
    neighbours, weights = np.empty(most + 1, np.int32), np.empty(most + 1, np.float32)
    lengths = np.empty(len(members), np.int64)
    rows = edges = count = 0
    for at, node in enumerate(members):
        _fetch_ahead(level, members, at, parts)
        count = _add_links(level, node, parts, table, count)
        if at + 1 == len(members) or parts[members[at + 1]] != parts[node]:
            first = edges
            for part in touched[:count]:
                neighbours[edges], weights[edges], links[part] = part, links[part], 0
                edges += part != parts[node]
            lengths[rows], rows, count = edges - first, rows + 1, 0
    return lengths[:rows], neighbours[:edges], weights[:edges]
