"""Visits to sub-routes, and links: sub-routes that the same trajectories take one after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from wayfold.arrays import Bools, Ints

type Link = tuple[int, ...]
MOST_PER_LENGTH = 10  # In a class: those of the most trajectories.


@dataclass(frozen=True)
class Visits:
    matches: list[Ints]  # For each route, the segments that lie on it, ascending.
    owners: Ints  # Of all segments.

    def followers(self, link: Link) -> Ints:
        """The trajectories that visit these routes in this order, each with a later segment than the last."""
        at = self.matches[link[0]]
        at = at[np.diff(self.owners[at], prepend=-1) != 0]  # The earliest visit leaves the most room.
        for route in link[1:]:
            later = self.matches[route].searchsorted(at, "right")
            exists = later < len(self.matches[route])
            before, at = at[exists], self.matches[route][later[exists]]
            at = at[self.owners[at] == self.owners[before]]
        followers: Ints = self.owners[at]
        return followers


def find_links(
    visits: Visits, routes: Sequence[int], members: Bools, fewest: int, commonness: float, longest: int
) -> list[Link]:
    """The links among one class's routes, level by level. `members` marks that class's trajectories."""

    def having(link: Link) -> int:
        """The class's trajectories that follow it, as the bits of a number."""
        marks = np.zeros(len(members), bool)
        marks[visits.followers(link)] = True
        return int.from_bytes(np.packbits(marks[members]).tobytes())

    level: dict[Link, int] = {(route,): having((route,)) for route in routes}
    links: list[Link] = []
    for _ in range(longest - 1):
        joined, counts = {}, {link: theirs.bit_count() for link, theirs in level.items()}
        for f, g in product(level, repeat=2):
            least, link = max(fewest, commonness * min(counts[f], counts[g])), (*f, g[-1])
            possible = f != g and f[1:] == g[:-1] and (level[f] & level[g]).bit_count() >= least
            if possible and (theirs := having(link)).bit_count() >= least:
                joined[link] = theirs
        level = dict(sorted(joined.items(), key=lambda item: -item[1].bit_count())[:MOST_PER_LENGTH])
        links += level
    return links
