"""A merge history and its cuts."""

from dataclasses import dataclass, field

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.labels import largest_first


@dataclass(frozen=True)
class Hierarchy:
    """The n - 1 merges that join n leaves.

    Row s - 1 of `linkage` is step s: left node, right node, loss, and the leaves under the new node.
    As in SciPy, the leaves are nodes 0 to n - 1, step s makes node n + s - 1, and left < right.
    Where the leaves summarise several items each, `lost` is what that lost before the first step.
    """

    linkage: Floats
    lost: float = field(default=0.0, kw_only=True)

    @property
    def leaves(self) -> int:
        return len(self.linkage) + 1

    @property
    def losses(self) -> Floats:
        return self.linkage[:, 2]

    @property
    def information(self) -> float:
        """The sum of all losses. For the Information Bottleneck this is I(X;Y), in nats."""
        return float(np.sum(self.losses)) + self.lost

    @property
    def children(self) -> Ints:
        return self.linkage[:, :2].astype(np.int64)

    @property
    def retained(self) -> Floats:
        """For each step, the share of the information that is left after it. With none to lose, all is."""
        left = np.append(np.cumsum(self.losses[::-1])[::-1], 0)
        return left[1:] / (left[0] + self.lost) if left[0] + self.lost > 0 else np.ones(len(self.linkage))

    def retained_at(self, clusters: int) -> float:
        if clusters >= self.leaves:
            return 1 - self.lost / self.information if self.lost else 1.0
        return float(self.retained[self.leaves - clusters - 1])

    def parents(self, steps: int) -> Ints:
        """Each node's parent after the first `steps` steps. A node that is still alive is its own."""
        parents = np.arange(self.leaves + steps)
        parents[self.children[:steps]] = self.leaves + np.arange(steps)[:, None]
        return parents

    def nodes_at(self, clusters: int) -> Ints:
        """For each leaf, the node that holds it when `clusters` nodes are alive."""
        above = self.parents(self.leaves - clusters)
        while not np.array_equal(higher := above[above], above):
            above = higher
        return above[: self.leaves]

    def labels(self, clusters: int) -> Ints:
        """For each leaf, its cluster in a cut: from 0, the largest first, and equal sizes by first leaf."""
        return largest_first(self.nodes_at(clusters))

    def steps_of(self, leaf: int) -> list[int]:
        """The steps that a leaf takes part in, from its first merge to the last."""
        parents, node, steps = self.parents(self.leaves - 1).tolist(), leaf, []
        while parents[node] != node:
            node = parents[node]
            steps.append(node - self.leaves + 1)
        return steps
