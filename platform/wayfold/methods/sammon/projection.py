"""Placing objects on a plane so that their distances are kept, the short ones above all."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.spatial.distance import squareform
from threadpoolctl import threadpool_limits

from wayfold.arrays import Floats
from wayfold.kernels import kernel, map_ranges
from wayfold.progress import Progress, silent

ITERATIONS = 300
LEAST_GAIN = 1e-6
SAME = 1e-9  # Objects this close, as a share of the greatest distance, are one.
RESTARTED_OBJECTS, RESTARTS = 100, 6


@dataclass(frozen=True)
class Layout:
    points: Floats  # (objects, 2), in the unit of the distances.
    stress: float
    first_stress: float  # That of classical scaling, where the search starts.
    infinity: float  # What stood for an infinite distance.


def project(condensed: Floats, seed: int = 0, progress: Progress = silent) -> Layout:
    """Minimise the sum of (D - d)^2 / D over the sum of D, for distances D as `pdist` orders them.

    Time and memory grow with the square of the objects; `place` adds more objects to a layout.
    """
    largest = float(condensed[np.isfinite(condensed)].max(initial=0)) or 1.0
    whole = squareform(np.minimum(condensed / largest, 2), checks=False)
    twin = (whole <= SAME).argmax(axis=1)
    while (twin != twin[twin]).any():  # Not every distance is a metric, so twins can form a chain.
        twin = twin[twin]
    distinct, twin = np.unique(twin, return_inverse=True)
    if len(distinct) == 1:
        return Layout(np.zeros((len(twin), 2)), 0.0, 0.0, 2 * largest)
    distances = whole[np.ix_(distinct, distinct)]
    with threadpool_limits(1):  # More threads would add in another order.
        points, stress, first_stress = _search(distances, np.random.default_rng(seed), progress)
    points = points - points.mean(axis=1, keepdims=True)
    points *= np.where(points[[0, 1], np.abs(points).argmax(axis=1)] < 0, -1, 1)[:, None]
    return Layout(largest * points.T[twin], stress, first_stress, 2 * largest)


def place(distances: Floats, landmarks: Floats, infinity: float) -> Floats:
    """(objects, 2): where each row of distances to the landmarks, which stay put, has least stress."""
    rows, fixed = np.minimum(distances, infinity, dtype=np.float64), np.ascontiguousarray(landmarks.T)
    parts = map_ranges(lambda a, b: _place(np.ascontiguousarray(rows[a:b]), fixed, infinity), len(rows), 64)
    return np.concatenate([np.zeros((0, 2)), *parts])


def classical(distances: Floats) -> Floats:
    """(2, objects): classical multidimensional scaling of a square matrix."""
    inner = -0.5 * distances**2
    inner -= inner.mean(axis=0)
    inner -= inner.mean(axis=1, keepdims=True)
    values, vectors = eigh(inner, subset_by_index=[len(inner) - 2, len(inner) - 1], overwrite_a=True)
    return np.ascontiguousarray((vectors * np.sqrt(values.clip(0))).T[::-1])


def _search(distances: Floats, rng: np.random.Generator, progress: Progress) -> tuple[Floats, float, float]:
    weights = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    total, start = distances.sum() / 2, classical(distances)
    first_stress = _stress(start, distances, weights)[0] / total
    # The search minimises a value that is above 1, where L-BFGS takes its tolerance as a relative gain, and in
    # variables of like curvature, so that objects with a very near neighbour do not slow the rest.
    gain = 1e3 / (total * max(first_stress, 1e-12))
    scale = np.sqrt(gain * weights.sum(axis=1))
    calls = 0

    def objective(variables: Floats) -> tuple[float, Floats]:
        nonlocal calls
        calls += 1
        progress("projecting", min(calls / ITERATIONS, 1))
        value, gradient = _stress(variables.reshape(2, -1) / scale, distances, weights)
        return gain * value, (gain * gradient / scale).ravel()

    best, least = start, first_stress
    options = {"maxiter": ITERATIONS, "ftol": LEAST_GAIN, "gtol": 0}
    # A slight shake parts objects that start on one spot or one line. A few objects can afford harder ones.
    for shake in [1e-4] + [0.3] * (RESTARTS if len(distances) <= RESTARTED_OBJECTS else 0):
        shaken = start + rng.normal(0, shake * start.std(), start.shape)
        found = minimize(objective, (shaken * scale).ravel(), jac=True, method="L-BFGS-B", options=options)
        points = found.x.reshape(2, -1) / scale
        if (stress := _stress(points, distances, weights)[0] / total) < least * (1 - 1e-9):
            best, least = points, stress
    return best, float(least), float(first_stress)


@kernel(fastmath={"reassoc", "contract"})
def _stress(points: Floats, distances: Floats, weights: Floats) -> tuple[float, Floats]:
    """The weighted sum of squared errors over all pairs, and its gradient."""
    x, y = points[0], points[1]
    total, gradient = 0.0, np.zeros(points.shape)
    gx, gy = gradient[0], gradient[1]
    for i in range(len(x)):
        xi, yi, wanted, weight, pull_x, pull_y = x[i], y[i], distances[i], weights[i], 0.0, 0.0
        for j in range(i):
            dx, dy = xi - x[j], yi - y[j]
            apart = np.sqrt(dx * dx + dy * dy + 1e-60)
            error = apart - wanted[j]
            total += weight[j] * error * error
            pull = 2 * weight[j] * error / apart
            pull_x += pull * dx
            pull_y += pull * dy
            gx[j] -= pull * dx
            gy[j] -= pull * dy
        gx[i] += pull_x
        gy[i] += pull_y
    return total, gradient


@kernel(fastmath={"reassoc", "contract"})
def _place(distances: Floats, landmarks: Floats, infinity: float) -> Floats:
    """From the nearest landmark, repeat the step that minimises the stress's majorant, which never raises it."""
    placed, xs, ys = np.empty((len(distances), 2)), landmarks[0], landmarks[1]
    for row in range(len(distances)):
        wanted, nearest = distances[row], 0
        weights = middle_x = middle_y = 0.0
        for j in range(len(xs)):
            nearest = j if wanted[j] < wanted[nearest] else nearest
            weights += 1 / wanted[j]
            middle_x += xs[j] / wanted[j]
            middle_y += ys[j] / wanted[j]
        x, y = xs[nearest], ys[nearest]
        for _ in range(ITERATIONS if wanted[nearest] > SAME * infinity else 0):
            push_x = push_y = 0.0
            for j in range(len(xs)):
                dx, dy = x - xs[j], y - ys[j]
                inverse = 1 / np.sqrt(dx * dx + dy * dy + 1e-60)
                push_x += dx * inverse
                push_y += dy * inverse
            dx, dy = (middle_x + push_x) / weights - x, (middle_y + push_y) / weights - y
            x, y = x + dx, y + dy
            if abs(dx) + abs(dy) < 1e-4 * len(xs) / weights:
                break
        placed[row, 0], placed[row, 1] = x, y
    return placed
