"""Every distance written the slow, obvious way, on the plane or on the sphere. Fixes are (x, y, t) rows."""

import math
from itertools import pairwise

import numpy as np
import pyproj
from scipy.optimize import minimize_scalar

SPHERE = pyproj.Geod(a=6_371_008.8, f=0)


class Plane:
    def apart(self, a, b):
        return math.dist(a[:2], b[:2])

    def toward(self, a, b, share):
        return a[:2] + share * (b[:2] - a[:2])

    def to_step(self, p, a, b):
        step = b[:2] - a[:2]
        share = np.clip((p[:2] - a[:2]) @ step / (step @ step), 0, 1) if step.any() else 0
        return self.apart(p, self.toward(a, b, share))


class Sphere:
    def apart(self, a, b):
        return SPHERE.inv(*a[:2], *b[:2])[2]

    def toward(self, a, b, share):
        bearing, _, length = SPHERE.inv(*a[:2], *b[:2])
        return np.array(SPHERE.fwd(*a[:2], bearing, share * length)[:2])

    def to_step(self, p, a, b):
        def at(share):
            return self.apart(p, self.toward(a, b, share))

        return min(at(0), at(1), minimize_scalar(at, bounds=(0, 1), options={"xatol": 1e-10}).fun)


def travelled(on, path):
    return np.cumsum([0] + [on.apart(a, b) for a, b in pairwise(path)])


def position(on, path, values, value):
    i = np.searchsorted(values, value, "right") - 1
    if i == len(path) - 1:
        return path[i][:2]
    return on.toward(path[i], path[i + 1], (value - values[i]) / (values[i + 1] - values[i]))


def spread(on, path, values, count):
    return [position(on, path, values, value) for value in np.linspace(values[0], values[-1], count)]


def resampled(on, path, spacing):
    way = travelled(on, path)
    return spread(on, path, way, max(round(way[-1] / spacing) + 1, 2 if way[-1] else 1))


def table(on, p, q, cell, p_skips, q_skips):
    cells = np.zeros((len(p) + 1, len(q) + 1))
    cells[1:, 0], cells[0, 1:] = np.cumsum(p_skips), np.cumsum(q_skips)
    for i, a in enumerate(p):
        for j, b in enumerate(q):
            cells[i + 1, j + 1] = cell(on.apart(a, b), cells[i, j], cells[i, j + 1], cells[i + 1, j], i, j)
    return cells[-1, -1]


def alignment(on, name, p, q, tolerance, gap):
    n, m = len(p), len(q)
    p_gaps, q_gaps = ([on.apart(fix, gap) for fix in path] for path in (p, q))
    cell, skip, divisor = {
        "dtw": (lambda d, nw, up, w, *_: d + min(nw, up, w), math.inf, 1),
        "frechet": (lambda d, nw, up, w, *_: max(d, min(nw, up, w)), math.inf, 1),
        "lcss": (lambda d, nw, up, w, *_: nw + 1 if d <= tolerance else max(up, w), 0, min(n, m)),
        "edr": (lambda d, nw, up, w, *_: min(nw + (d > tolerance), up + 1, w + 1), 1, max(n, m)),
        "erp": (lambda d, nw, up, w, i, j: min(nw + d, up + p_gaps[i], w + q_gaps[j]), None, 1),
    }[name]
    result = (
        table(on, p, q, cell, *((p_gaps, q_gaps) if skip is None else ([skip] * n, [skip] * m))) / divisor
    )
    return 1 - result if name == "lcss" else result


def nearness(on, p, q, joined):
    steps = list(pairwise(q)) if joined and len(q) > 1 else []
    return [min([on.to_step(a, *step) for step in steps] or [on.apart(a, b) for b in q]) for a in p]


def nearer(on, p, q, i, j):
    while i + 1 < len(p) and on.apart(p[i + 1], q[j]) < on.apart(p[i], q[j]):
        i += 1
    while j + 1 < len(q) and on.apart(q[j + 1], p[i]) < on.apart(q[j], p[i]):
        j += 1
    return i, j


def score(on, pairs, deviation, tails):
    middles = [on.toward(a, b, 0.5) for a, b in pairs]
    deviation += sum(travelled(on, [middles[-1], *tail])[-1] for tail in tails)
    common = travelled(on, middles)[-1]
    penalty = 0 if not deviation else deviation**2 / common if common else math.inf
    return np.mean([on.apart(a, b) for a, b in pairs]) + penalty


def route(on, p, q):
    def caught_up(way, k, other):
        start = way[k - 1]
        while k + 1 < len(way) and abs(way[k + 1] - start - other) < abs(way[k] - start - other):
            k += 1
        return k

    p_way, q_way, pairs = travelled(on, p), travelled(on, q), []
    i = j = deviation = 0
    while i < len(p) and j < len(q):
        if pairs:
            a, b = p_way[i] - p_way[i - 1], q_way[j] - q_way[j - 1]
            i, j = caught_up(p_way, i, b) if 1.2 * a < b else i, caught_up(q_way, j, a) if 1.2 * b < a else j
        k, m = nearer(on, p, q, i, j)
        deviation += p_way[k] - p_way[i] + q_way[m] - q_way[j]
        pairs.append((p[k], q[m]))
        i, j = k + 1, m + 1
    return score(on, pairs, deviation, [p[i:], q[j:]])


def dynamics(on, p, q, time_step):
    i, j = nearer(on, p, q, 0, 0)
    span = min(p[-1, 2] - p[i, 2], q[-1, 2] - q[j, 2])
    clock = [*np.arange(0, span, time_step), span]
    pairs = [(position(on, p, p[:, 2], p[i, 2] + t), position(on, q, q[:, 2], q[j, 2] + t)) for t in clock]
    tails = [p[p[:, 2] > p[i, 2] + span + 1e-9], q[q[:, 2] > q[j, 2] + span + 1e-9]]
    return score(on, pairs, travelled(on, p)[i] + travelled(on, q)[j], tails)


def coincidence(on, p, q):
    start, end = max(p[0, 2], q[0, 2]), min(p[-1, 2], q[-1, 2])
    if end - start < min(np.ptp(p[:, 2]), np.ptp(q[:, 2])) / 2:
        return math.inf
    times = start + (np.arange(200) + 0.5) / 200 * (end - start)
    return np.mean([on.apart(position(on, p, p[:, 2], t), position(on, q, q[:, 2], t)) for t in times])


def distance(on, name, p, q, spacing=0, checkpoints=10, time_step=1, tolerance=0, gap_x=0, gap_y=0):
    if name in ("start", "end", "start+end"):
        return np.mean([on.apart(p[k], q[k]) for k, end in ((0, "start"), (-1, "end")) if end in name])
    if name.endswith("checkpoints"):
        a, b = (
            spread(on, x, x[:, 2] if "timed" in name else travelled(on, x), checkpoints + 2) for x in (p, q)
        )
        return np.mean([on.apart(*pair) for pair in zip(a, b, strict=True)])
    if name == "coincidence":
        return coincidence(on, p, q)
    if name == "route+dynamics":
        return (dynamics(on, p, q, time_step) + dynamics(on, q, p, time_step)) / 2
    if spacing:
        p, q = resampled(on, p, spacing), resampled(on, q, spacing)
    if name == "route":
        return (route(on, p, q) + route(on, q, p)) / 2
    if name in ("hausdorff", "hausdorff-fixes", "sspd"):
        there, back = (nearness(on, a, b, "fixes" not in name) for a, b in ((p, q), (q, p)))
        return (np.mean(there) + np.mean(back)) / 2 if name == "sspd" else max(there + back)
    return alignment(on, name, p, q, tolerance, (gap_x, gap_y))


def wanderers(seed, count, longest, step=1.0, origin=(0, 0), geographic=False):
    """Random walks of 1 to `longest` fixes with uneven times. Some pause, and the last repeats the first."""
    rng, paths = np.random.default_rng(seed), []
    for size in rng.integers(1, longest + 1, count - 1):
        steps = (rng.normal(size=(size, 2)) + rng.normal(size=2)) * (rng.random((size, 1)) > 0.1)
        x, y = (origin + step * (rng.normal(size=2) + np.cumsum(steps, axis=0))).T
        if geographic:
            x, y = (x + 180) % 360 - 180, np.degrees(np.arcsin(np.sin(np.radians(y))))
        paths.append(np.column_stack([x, y, np.cumsum(rng.uniform(0.2, 2, size))]))
    return [*paths, paths[0]]
