"""Values addressed to users, and how those for one user become one."""

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

import numpy as np

from tweetgraph.kernels.compiled import Vector, groups, kernel


class Combine(Enum):
    """By the value that a user has before any message."""

    SUM = 0.0
    MIN = np.inf


class Messages(NamedTuple):
    """User users[i] gets values[i], or 1 if there are no values. A user may get several."""

    users: Vector
    values: Vector = np.empty(0)

    def by_range(self, size: int) -> Iterator[tuple[int, Messages]]:
        """Those for each run of `size` users, with its number."""
        ranges = (self.users // size).astype(np.int32)
        for number, own in groups(ranges, int(ranges.max(initial=0)) + 1):
            values = self.values[own] if len(self.values) else self.values
            yield number, Messages(self.users[own], values)


def delivered(batches: Iterable[Messages], how: Combine, first: int, end: int) -> Vector:
    """A value for each user from `first` up to `end`."""
    inbox = np.full(end - first, how.value)
    for users, values in batches:
        _deliver(inbox, first, users, values, how is Combine.MIN)
    return inbox


def combined(batches: Iterable[Messages], how: Combine, first: int, end: int) -> Messages:
    """One for each user who gets any."""
    inbox = delivered(batches, how, first, end)
    places = np.flatnonzero(inbox != how.value)
    return Messages((places + first).astype(np.int32 if end < 2**31 else np.int64), inbox[places])


@kernel
def _deliver(inbox: Vector, first: int, users: Vector, values: Vector, is_min: bool) -> None:
    for at in range(len(users)):
        place, value = np.uint64(users[at] - first), values[at] if len(values) else 1.0
        if not is_min:
            inbox[place] += value
        elif value < inbox[place]:
            inbox[place] = value
