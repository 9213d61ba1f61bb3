"""Items that each point to a parent, up to a root that points to itself, as in a union-find."""

from wayfold.arrays import Ints
from wayfold.kernels import kernel


def roots_of(parents: Ints) -> Ints:
    while (parents != (above := parents[parents])).any():
        parents = above
    return parents


@kernel(forceinline=True)
def root_of(parents: Ints, item: int) -> int:
    """It also halves the chain."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@kernel(forceinline=True)
def unite(parents: Ints, a: int, b: int) -> bool:
    """Whether they were apart. A parent never comes after its child."""
    a, b = root_of(parents, a), root_of(parents, b)
    parents[max(a, b)] = min(a, b)
    return a != b
