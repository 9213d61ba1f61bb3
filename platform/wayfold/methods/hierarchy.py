"""A merge history and its cuts."""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Floats


@dataclass(frozen=True)
class Hierarchy:
    """The n - 1 merges that join n leaves.

    Row s - 1 of `linkage` is step s: left node, right node, loss, and the leaves under the new node.
    As in SciPy, the leaves are nodes 0 to n - 1, step s makes node n + s - 1, and left < right.
    """

    linkage: Floats

    @property
    def leaves(self) -> int:
        return len(self.linkage) + 1

    @property
    def losses(self) -> Floats:
        return self.linkage[:, 2]

    @property
    def information(self) -> float:
        """The sum of all losses. For the Information Bottleneck this is I(X;Y), in nats."""
        return float(np.sum(self.losses))
