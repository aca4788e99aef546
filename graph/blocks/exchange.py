"""Combine many tasks' messages on the workers, so that the driver gets few for each user."""

from collections.abc import Iterator
from typing import Any

from tweetgraph.graph.blocks.messages import Combine, Messages, combined
from tweetgraph.workers.parts import Parts, Workers

FEW_PARTS = 4
"""The driver combines so many results sooner than a shuffle would start."""
_USERS_PER_RANGE = 1 << 21
_BYTES_PER_MESSAGE = 12


def exchanged(
    workers: Workers, sent: Parts[tuple[Any, Messages]], count: int, how: Combine, size: int
) -> Iterator[Messages]:
    """`sent` has `count` batches to `size` addresses, each with a key that puts them in order."""

    def fewer(messages: Messages) -> Messages:
        # A vector over all users is worth making only for about as many messages.
        return combined([messages], how, 0, size) if 2 * len(messages.users) > size else messages

    def routed(item: tuple[Any, Messages]) -> Iterator[tuple[int, tuple[Any, int, Messages]]]:
        return ((n, (item[0], n, share)) for n, share in fewer(item[1]).by_range(per_range))

    def received(shares: list[tuple[Any, int, Messages]]) -> Iterator[Messages]:
        if shares:
            shares.sort(key=lambda share: share[0])  # so that floats add up in one order
            first = shares[0][1] * per_range
            end = min(size, first + per_range)
            yield combined((messages for *_, messages in shares), how, first, end)

    per_range, most = _USERS_PER_RANGE, _BYTES_PER_MESSAGE * size
    if workers.share_memory or (count <= FEW_PARTS and size <= 8 * per_range):
        return sent.map(lambda item: fewer(item[1])).stream(count * most)
    return sent.flat_map(routed).shuffle(size // per_range + 1).flat_map(received).stream(most)
