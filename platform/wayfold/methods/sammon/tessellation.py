"""Clusters as cells of a projection, coloured by where they lie."""

from dataclasses import dataclass

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods import cells
from wayfold.methods.flows.parameters import LEAST_RADIUS

USUAL_SHARE = 0.1
STRAY_SHARE = 0.01
PALE_SHARE = 0.9  # Of the points. The others, farther from the middle, have the full chroma.
LIGHTNESS, CHROMA = 65, 55
D65 = np.array([0.95047, 1, 1.08883])
XYZ_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])


@dataclass(frozen=True)
class Tessellation:
    radius: float
    clusters: Ints  # Of each point; the largest is 0.
    centres: Floats  # (clusters, 2)
    colours: Ints  # Of each cluster, as 0xRRGGBB.

    def outlines(self, reach: float) -> list[Floats]:
        return cells.outlines(_in_space(self.centres), reach)


def usual_radius(points: Floats) -> float:
    """A share of the diagonal of their box. A few far points must not put all the rest in one cell."""
    bulk = np.quantile(points, [STRAY_SHARE, 1 - STRAY_SHARE], axis=0, method="nearest")
    diagonal = np.linalg.norm(np.ptp(bulk, axis=0)) or np.linalg.norm(np.ptp(points, axis=0))
    radius = float(f"{USUAL_SHARE * diagonal:.3g}")
    return radius if radius >= LEAST_RADIUS else 1.0


def tessellate(points: Floats, radius: float | None = None) -> Tessellation:
    """Every one of (n, 2) points is in the cluster of the nearest centre."""
    radius = radius or usual_radius(points)
    centres = cells.gather(_in_space(points), radius)[:2].T
    found = nearest(points, centres)
    sizes = np.bincount(found)
    order = np.argsort(-sizes, kind="stable")
    centres = centres[order[sizes[order] > 0]]
    middle = np.quantile(points, [1 - PALE_SHARE, PALE_SHARE], axis=0).mean(axis=0)
    rim = np.quantile(np.linalg.norm(points - middle, axis=1), PALE_SHARE) or radius
    disc = (centres - middle) / np.linalg.norm(centres - middle, axis=1, keepdims=True).clip(rim)
    return Tessellation(
        radius, np.argsort(order)[found], centres, colours(disc) @ 256 ** np.arange(2, -1, -1)
    )


def nearest(points: Floats, centres: Floats) -> Ints:
    return cells.Locator(_in_space(centres)).all(_in_space(points))


def colours(disc: Floats) -> Ints:
    """For places in the unit disc, (n, 3) sRGB colours of one lightness: hue by direction, chroma by distance."""
    level = (LIGHTNESS + 16) / 116
    ab = CHROMA * disc[:, None, :] * np.linspace(1, 0, 51)[:, None]
    roots = level + np.stack([ab[..., 0] / 500, 0 * ab[..., 0], -ab[..., 1] / 200], axis=-1)
    linear = (roots**3 * D65) @ XYZ_TO_RGB.T
    fitting = linear[np.arange(len(disc)), ((linear >= 0) & (linear <= 1)).all(axis=-1).argmax(axis=1)]
    encoded = np.where(fitting > 0.0031308, 1.055 * fitting ** (1 / 2.4) - 0.055, 12.92 * fitting)
    return np.asarray(np.rint(255 * encoded), np.int64)


def _in_space(points: Floats) -> Floats:
    return np.vstack([points.T, np.zeros(len(points))])
