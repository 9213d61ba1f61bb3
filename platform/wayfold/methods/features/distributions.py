"""How each feature is distributed in each cluster."""

from typing import Literal

import numpy as np
from pydantic import Field

from wayfold.arrays import Floats, Ints
from wayfold.methods.features.catalogue import FEATURES
from wayfold.methods.features.measuring import Table
from wayfold.methods.features.scaling import varies
from wayfold.records import Record

BINS = 24
WIDE = 30  # Values that span this factor, and crowd at the low end, get a logarithmic axis.


class Spread(Record):
    """One feature among the members of one cluster for which it is defined."""

    cluster: int
    counts: list[int] = Field(description="In each bin. The outer bins also hold all that lies beyond them")
    quartiles: list[float] = Field(
        description="The minimum, the three quartiles and the maximum. Directions are taken around their mean"
    )


class Distribution(Record):
    feature: str
    meaning: str
    unit: str
    scale: Literal["linear", "log"]
    edges: list[float] = Field(description="Of the bins, which all clusters share")
    separation: float = Field(
        description="From 0 to 1: the share of the variance of the bins that is between clusters"
    )
    clusters: list[Spread]


def distributions(table: Table, clusters: Ints, length_unit: str) -> list[Distribution]:
    """One for each feature that is defined for some trajectory."""
    known = {name: ~np.isnan(values) for name, values in table.items()}
    return [
        _distribution(name, table[name][rows], clusters[rows], length_unit)
        for name, rows in known.items()
        if rows.any()
    ]


def _distribution(name: str, values: Floats, clusters: Ints, length_unit: str) -> Distribution:
    edges, logarithmic = (np.linspace(0, 360, BINS + 1), False) if name == "direction" else _edges(values)
    bins, (numbers, groups) = (
        np.searchsorted(edges[1:-1], values, "right"),
        np.unique(clusters, return_inverse=True),
    )
    counts = np.zeros((len(numbers), len(edges) - 1), np.int64)
    np.add.at(counts, (groups, bins), 1)
    sizes = counts.sum(axis=1)
    members = np.split(values[np.argsort(groups, kind="stable")], np.cumsum(sizes)[:-1])

    places = np.arange(len(edges) - 1)
    places = np.exp(2j * np.pi * places / BINS) if name == "direction" else places
    between = np.sum(sizes * np.abs(counts @ places / sizes - places[bins].mean()) ** 2) / len(values)
    return Distribution(
        feature=name,
        meaning=FEATURES[name].meaning,
        unit=FEATURES[name].unit.format(length=length_unit),
        scale="log" if logarithmic else "linear",
        edges=edges.tolist(),
        separation=min(between / places[bins].var(), 1) if np.ptp(bins) else 0,
        clusters=[
            Spread(cluster=number, counts=row, quartiles=_quartiles(own, name == "direction"))
            for number, row, own in zip(numbers.tolist(), counts.tolist(), members, strict=True)
        ],
    )


def _edges(values: Floats) -> tuple[Floats, bool]:
    low, middle, high = np.quantile(values, [0.01, 0.5, 0.99], method="nearest")
    if (values == values.round()).all() and high - low < BINS:
        return np.arange(low, high + 2), False
    if not varies(np.array([low, high])):
        return np.array([low, 2 * high or 1]), False
    least = max(low, np.quantile(values[values > 0], 0.02), high / 1e5)
    if high > WIDE * least and 0 < middle < high / 5:
        return np.geomspace(least, high, BINS + 1), True
    return np.linspace(low, high, BINS + 1), False


def _quartiles(values: Floats, circular: bool) -> list[float]:
    opposite = np.angle(np.exp(1j * np.radians(values)).sum(), deg=True) - 180 if circular else 0
    found = np.quantile(opposite + (values - opposite) % 360 if circular else values, [0, 0.25, 0.5, 0.75, 1])
    return list((found + 360) % 360 if circular else found)
