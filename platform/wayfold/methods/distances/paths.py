"""Trajectories in the form that one distance's kernel reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.errors import WayfoldError
from wayfold.kernels import kernel
from wayfold.methods.distances import kinds
from wayfold.methods.distances.parameters import DistanceParameters
from wayfold.methods.distances.surface import (
    GLOBE,
    PLANE,
    REGION,
    WIDEST_REGION,
    apart,
    on_sphere,
    point,
    toward,
)
from wayfold.tracks import Tracks
from wayfold.tracks.measure import step_lengths, step_seconds
from wayfold.tracks.ragged import offsets_of, spans

# Resampling gives a trajectory at most this many points, or this many for each fix. One wild fix could
# otherwise turn into millions.
RESAMPLED_POINTS, RESAMPLED_PER_FIX = 2000, 4
LARGEST = 1e50


@dataclass(frozen=True)
class Paths:
    """Path i owns the rows `offsets[i]:offsets[i + 1]` of `points`.

    A row is x, y, z and one more value: the time, or the distance travelled so far, or for ERP the distance
    to the gap point. `setting` is the tolerance or the time step.
    """

    points: Floats
    offsets: Ints
    kind: int
    setting: float
    geographic: bool
    box: Floats  # The least and the greatest x, y and z.

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @classmethod
    def joined(cls, parts: Sequence[Paths]) -> Paths:
        if len(parts) == 1:
            return parts[0]
        corners = np.concatenate([part.box for part in parts])
        return replace(
            parts[0],
            points=np.concatenate([part.points for part in parts]),
            offsets=offsets_of(np.concatenate([part.sizes for part in parts])),
            box=np.array([corners.min(axis=0), corners.max(axis=0)]),
        )

    def take(self, rows: Ints) -> Paths:
        sizes = self.sizes[rows]
        points = self.points.take(spans(self.offsets[rows], sizes), axis=0)
        return replace(self, points=points, offsets=offsets_of(sizes))

    def surface_with(self, others: Paths) -> int:
        if not self.geographic:
            return PLANE
        return GLOBE if np.linalg.norm(np.ptp([*self.box, *others.box], axis=0)) > WIDEST_REGION else REGION


def resolved[P: DistanceParameters](parameters: P, tracks: Tracks) -> P:
    """The parameters, with each unset value that the distance uses chosen from the tracks."""
    rules: dict[str, Callable[[], float]] = {
        "spacing": lambda: _usual(step_lengths(tracks)),
        "tolerance": lambda: parameters.spacing or _usual(step_lengths(tracks)),
        "time_step": lambda: _usual(step_seconds(tracks)) or 1.0,
        "gap_x": lambda: _centre(tracks)[0],
        "gap_y": lambda: _centre(tracks)[1],
    }
    return parameters.model_copy(update={name: rules[name]() for name in parameters.unsettled})


def _usual(steps: Floats) -> float:
    """The median step that is not 0, or half the mean where the jitter of stops makes the median tiny."""
    steps = steps[steps > 0]
    if not len(steps):
        return 0.0
    return float(
        max(np.median(steps), np.minimum(steps, np.quantile(steps, 0.99, method="lower")).mean() / 2)
    )


def _centre(tracks: Tracks) -> tuple[float, float]:
    if not tracks.geographic:
        return float(tracks.x.mean()), float(tracks.y.mean())
    x, y, z = (axis.mean() for axis in on_sphere(tracks.x, tracks.y))
    return float(np.degrees(np.arctan2(y, x))), float(np.degrees(np.arctan2(z, np.hypot(x, y))))


def prepared(tracks: Tracks, parameters: DistanceParameters) -> Paths:
    """The paths for a distance whose parameters are resolved."""
    if objection := DistanceParameters.objection(parameters, len(tracks), tracks.t is not None):
        raise WayfoldError(f"The data {objection}")
    distance, offsets = parameters.distance, np.ascontiguousarray(tracks.offsets, np.int64)
    kind, surface = kinds.OF[distance], GLOBE if tracks.geographic else PLANE
    if distance in ("start", "end", "start+end"):
        ends = np.column_stack([offsets[:-1], offsets[1:] - 1])
        ends = ends[:, {"start": [0], "end": [1], "start+end": [0, 1]}[distance]]
        offsets = np.arange(len(tracks) + 1) * ends.shape[1]
        tracks = tracks.at(ends.ravel(), offsets)
    points = _placed(tracks.x, tracks.y, tracks.geographic)
    if not max(points.max(), -points.min()) < LARGEST:
        raise WayfoldError(f"A coordinate is beyond {LARGEST:g}, too large to measure with. Drop that fix.")
    if distance == "timed-checkpoints" or kind in (kinds.DYNAMICS, kinds.COINCIDENCE):
        points[:, 3] = tracks.measures
    else:
        _measure_travel(points, offsets, surface)

    if distance.endswith("checkpoints"):
        points, offsets = _resampled(
            points, offsets, np.full(len(tracks), parameters.checkpoints + 2), surface
        )
    elif parameters.spacing and kind not in (kinds.LOCKSTEP, kinds.DYNAMICS, kinds.COINCIDENCE):
        lengths = points[offsets[1:] - 1, 3]
        most = np.maximum(RESAMPLED_POINTS, RESAMPLED_PER_FIX * tracks.sizes)
        sizes = np.clip(np.round(lengths / parameters.spacing) + 1, 1 + (lengths > 0), most)
        points, offsets = _resampled(points, offsets, sizes.astype(np.int64), surface)
        _measure_travel(points, offsets, surface)

    corners = [points[:, :3].min(axis=0), points[:, :3].max(axis=0)]
    if kind == kinds.ERP:
        gap = _placed(np.array([parameters.gap_x]), np.array([parameters.gap_y]), tracks.geographic)
        _measure_gaps(points, gap, surface)
    setting = parameters.time_step if kind == kinds.DYNAMICS else parameters.tolerance
    return Paths(points, offsets, kind, setting or 0.0, tracks.geographic, np.array(corners))


def _placed(x: Floats, y: Floats, geographic: bool) -> Floats:
    points = np.zeros((len(x), 4))
    for axis, values in enumerate(on_sphere(x, y) if geographic else (x, y)):
        points[:, axis] = values
    return points


def _resampled(points: Floats, offsets: Ints, sizes: Ints, surface: int) -> tuple[Floats, Ints]:
    new_offsets = offsets_of(sizes)
    new_points = np.zeros((new_offsets[-1], 4))
    _interpolate(points, offsets, new_points, new_offsets, surface)
    return new_points, new_offsets


@kernel()
def _measure_travel(points: Floats, offsets: Ints, surface: int) -> None:
    for path in range(len(offsets) - 1):
        points[offsets[path], 3] = 0
        for i in range(offsets[path] + 1, offsets[path + 1]):
            points[i, 3] = points[i - 1, 3] + apart(point(points, i - 1), point(points, i), surface)


@kernel()
def _measure_gaps(points: Floats, gap: Floats, surface: int) -> None:
    for i in range(len(points)):
        points[i, 3] = apart(point(points, i), (gap[0, 0], gap[0, 1], gap[0, 2]), surface)


@kernel()
def _interpolate(points: Floats, offsets: Ints, new: Floats, new_offsets: Ints, surface: int) -> None:
    """Fill each new path from end to end of the old one, in equal steps of the fourth value."""
    for path in range(len(offsets) - 1):
        i, last = offsets[path], offsets[path + 1] - 1
        start, steps = new_offsets[path], new_offsets[path + 1] - new_offsets[path] - 1
        first_value, span = points[i, 3], points[last, 3] - points[i, 3]
        for step in range(steps + 1):
            found = point(points, last if step == steps else i)
            if 0 < step < steps and span > 0:
                wanted = first_value + span * step / steps
                while i + 1 < last and points[i + 1, 3] <= wanted:
                    i += 1
                length = points[i + 1, 3] - points[i, 3]
                share = (wanted - points[i, 3]) / length if length > 0 else 0.0
                found = toward(point(points, i), point(points, i + 1), share, surface)
            new[start + step, 0], new[start + step, 1], new[start + step, 2] = found
