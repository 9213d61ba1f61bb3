"""The parameters as the engines use them."""

from dataclasses import dataclass
from typing import Literal

Engine = Literal["ordering", "buddy", "smart", "intersection"]


@dataclass(frozen=True)
class Rules:
    """Times are in microseconds."""

    eps: float
    min_size: int
    min_snapshots: int
    interval: int
    max_gap: int
    min_travel: float = 0.0
    min_pts: int = 2
    strict: bool = False
    engine: Engine = "ordering"
    buddy_radius: float | None = None
    threads: int | None = None
    members_at_once: int = 1 << 19  # An engine hands over the groups that ended once they have this many.

    @property
    def disjoint(self) -> bool:
        """Whether clusters are simply connected components, which no border point can make overlap."""
        return self.min_pts <= 3

    @property
    def least_cluster(self) -> int:
        return max(self.min_size, self.min_pts)
