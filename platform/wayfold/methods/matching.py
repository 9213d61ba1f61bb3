"""Pairing the groups of two groupings."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from wayfold.arrays import Ints


@dataclass(frozen=True)
class Matching:
    """The one-to-one pairing of two groupings that puts the most items in paired groups.

    `table` counts the items in each pair of groups. Row `rows[i]` is paired with column `columns[i]`.
    """

    table: sparse.csr_array
    rows: Ints
    columns: Ints
    shared: Ints

    @classmethod
    def of(cls, first: Ints, second: Ints) -> Matching:
        """Match two groupings of the same items, each numbered from 0."""
        table = sparse.csr_array((np.ones(len(first), np.int64), (first, second)))
        count, width = table.shape
        # A spare column for each row lets it stay unpaired. Every choice gains 1, as 0 means no edge.
        gains = sparse.hstack([table + table.sign(), sparse.eye_array(count)], format="csr")
        rows, columns = min_weight_full_bipartite_matching(gains, maximize=True)
        rows, columns = rows[columns < width], columns[columns < width]
        return cls(table, rows, columns, table[rows, columns])


def partners(first: Ints, second: Ints, count: int, unmatched: int = -1) -> Ints:
    """For groups 0 to count - 1 of `first`, the matched group of `second`. Items in group -1 have no say."""
    found, grouped = np.full(count, unmatched), (first >= 0) & (second >= 0)
    if grouped.any():
        match = Matching.of(first[grouped], second[grouped])
        found[match.rows] = match.columns
    return found
