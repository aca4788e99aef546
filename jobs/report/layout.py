"""Place a few thousand users by forces.

Method  All push each other away, the better linked the harder, as in ForceAtlas2. Links pull, most
        inside a community, and so does each community's middle. The steps shrink until it is still.
Cost    A step for each pair of users in each round.
Source  Jacomy, Venturini, Heymann and Bastian, 2014.
"""

import numpy as np

from tweetgraph.kernels.compiled import Vector, kernel

_ROUNDS = 150
_ACROSS, _TO_MIDDLE, _GRAVITY = 0.2, 0.5, 0.6


def force_layout(src: Vector, dst: Vector, camps: Vector) -> Vector:
    """x and y for each user, within 1 of the middle. `camps` numbers the communities from 0."""
    size, sizes, rng = len(camps), np.bincount(camps), np.random.default_rng(0)
    degrees = np.bincount(np.r_[src, dst], minlength=size)
    masses = np.sqrt(degrees + 1) / np.sqrt(degrees + 1).mean()
    pulls = (
        np.where(camps[src] == camps[dst], 1, _ACROSS) / np.sqrt(degrees[src] * degrees[dst]) * 6
    )
    places = (rng.normal(size=(2, len(sizes)))[:, camps] + rng.normal(size=(2, size)) / 4) / 2
    for done in range(_ROUNDS):
        x, y = places.astype(np.float32)
        forces = _repulsion(x, y, masses.astype(np.float32)) / size
        for axis, force in zip(places, forces, strict=True):
            stretch, middles = (axis[dst] - axis[src]) * pulls, np.bincount(camps, axis) / sizes
            force += np.bincount(src, stretch, size) - np.bincount(dst, stretch, size)
            force += masses * (_TO_MIDDLE * (middles[camps] - axis) - _GRAVITY * axis)
        longest = 0.2 * (1 - done / _ROUNDS) ** 2
        places += forces * np.minimum(0.15, longest / np.maximum(np.hypot(*forces), 1e-9))
    places -= (places.max(axis=1, keepdims=True) + places.min(axis=1, keepdims=True)) / 2
    fitted: Vector = places / max(np.abs(places).max(), 1e-9)
    return fitted


@kernel
def _repulsion(x: Vector, y: Vector, masses: Vector) -> Vector:
    forces = np.zeros((2, len(x)), np.float32)
    along_x, along_y = forces[0], forces[1]
    for other in range(len(x)):
        own_x, own_y, mass = x[other], y[other], masses[other]
        for user in range(len(x)):
            dx, dy = x[user] - own_x, y[user] - own_y
            push = mass * masses[user] / (dx * dx + dy * dy + np.float32(1e-5))
            along_x[user] += dx * push
            along_y[user] += dy * push
    return forces.astype(np.float64)
