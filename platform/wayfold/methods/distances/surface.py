"""Lengths on the plane or on the Earth, for kernels.

Longitude and latitude become points on a sphere, which has no seam and no pole and is within 0.6% of the
ellipsoid. Kernels compare squared chords, which order pairs as arcs do, and convert only what they add up.
"""

import math

import numpy as np

from wayfold.arrays import Floats
from wayfold.methods.lanes import Lanes, inlined, lean, maximum, multiply_add, root
from wayfold.tracks.measure import MEAN_RADIUS

type Point = tuple[float, float, float]

# The surfaces. A region is a part of the sphere so small that a short series gives an arc to 1e-7.
PLANE, REGION, GLOBE = range(3)
WIDEST_REGION = 1.4e6
PER_DIAMETER_SQUARED = 1 / (2 * MEAN_RADIUS) ** 2
STRAIGHT = 1e-5  # Radians. A shorter step leaves the sphere by under 0.1 mm.


def _stretch_series() -> tuple[float, ...]:
    """With u = 1 - cos(a), a / sin(a) is 1 + u p(u) up to a right angle. These are p's terms, highest first."""

    def p(u: Floats) -> Floats:
        return (np.arccos(1 - u) / np.sqrt(u * (2 - u)) - 1) / u

    fit = np.polynomial.Chebyshev.interpolate(p, 8, domain=[0, 1])
    return tuple(fit.convert(kind=np.polynomial.Polynomial).coef[::-1].tolist())


STRETCH = _stretch_series()


def on_sphere(lon: Floats, lat: Floats) -> tuple[Floats, Floats, Floats]:
    lam, phi = np.radians(lon), np.radians(lat)
    ring = MEAN_RADIUS * np.cos(phi)
    return ring * np.cos(lam), ring * np.sin(lam), MEAN_RADIUS * np.sin(phi)


@inlined
def arcs(squared: Lanes, surface: int) -> Lanes:
    """The lengths along the surface that belong to squared chords."""
    chords = root(squared)
    if surface == PLANE:
        return chords
    sines = squared * PER_DIAMETER_SQUARED
    if surface == REGION:
        return multiply_add(chords * sines, multiply_add(sines, 3 / 40, 1 / 6), chords)
    u = 1.0 - root(maximum(1.0 - sines, 0.0))
    series = u * 0.0
    for term in STRETCH:
        series = multiply_add(series, u, term)
    return multiply_add(chords * u, series, chords)


@inlined
def arc(squared: float, surface: int) -> float:
    """`arcs` for one chord."""
    chord = math.sqrt(squared)
    if surface == PLANE:
        return chord
    sine = squared * PER_DIAMETER_SQUARED
    if chord < WIDEST_REGION:
        return chord + chord * sine * (sine * (3 / 40) + 1 / 6)
    return 2 * MEAN_RADIUS * math.asin(min(math.sqrt(sine), 1.0))


@inlined
def point(points: Floats, fix: int) -> Point:
    row = np.uint64(fix)
    return points[row, 0], points[row, 1], points[row, 2]


@inlined
def minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def squared_chord(a: Point, b: Point) -> float:
    offset = minus(a, b)
    return dot(offset, offset)


@inlined
def apart(a: Point, b: Point, surface: int) -> float:
    return arc(squared_chord(a, b), surface)


@lean
def toward(a: Point, b: Point, share: float, surface: int) -> Point:
    """The point at a share of the shortest way from a to b."""
    kept, moved = 0.0, share
    if surface != PLANE:
        angle = apart(a, b, surface) / MEAN_RADIUS
        if STRAIGHT < angle < 0.01:
            # The sines below, to the second order.
            kept = angle * angle * share * (1 - share) / 2
            moved = share * (1 + angle * angle * (1 - share * share) / 6)
        elif STRAIGHT < angle < math.pi - STRAIGHT:
            moved = math.sin(share * angle) / math.sin(angle)
            kept = math.sin((1 - share) * angle) / math.sin(angle) + moved - 1
    x, y, z = minus(b, a)
    return (
        a[0] + (kept * a[0] + moved * x),
        a[1] + (kept * a[1] + moved * y),
        a[2] + (kept * a[2] + moved * z),
    )
