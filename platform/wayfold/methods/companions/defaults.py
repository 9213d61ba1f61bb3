"""Values for the parameters that were left unset."""

import numpy as np
from scipy.spatial import KDTree

from wayfold.arrays import Floats
from wayfold.methods.companions.parameters import SHORTEST, YEAR, CompanionParameters, GroupParameters
from wayfold.methods.companions.rules import Rules
from wayfold.methods.companions.snapshots import MICROSECONDS, Fixes, Presence, microseconds
from wayfold.tracks.thresholds import round_seconds

SNAPSHOTS_TOGETHER, INTERVALS_IN_A_GAP, STEPS_IN_A_GAP, EPS_TRAVELLED = 10, 5, 3, 2
SAMPLED_STEPS, SAMPLED_SNAPSHOTS, SAMPLED_OBJECTS = 100_000, 50, 200
RECEIVER_ERROR = 20.0  # metres


def completed[P: GroupParameters](parameters: P) -> P:
    """With the values that follow from `eps` and `interval`, where those are known."""
    eps, interval = parameters.eps, parameters.interval
    implied = {
        "min_duration": interval and round(SNAPSHOTS_TOGETHER * interval, 6),
        "max_gap": interval and round(INTERVALS_IN_A_GAP * interval, 6),
        "min_travel": eps and EPS_TRAVELLED * eps,
    }
    return parameters.model_copy(
        update={name: v for name, v in implied.items() if getattr(parameters, name) is None}
    )


def rules_of(parameters: GroupParameters, threads: int | None = None) -> Rules:
    """The rules for parameters that are complete."""
    duration, interval, gap = microseconds(
        [parameters.min_duration or 0, parameters.interval or 0, parameters.max_gap or 0]
    ).tolist()
    own = parameters if isinstance(parameters, CompanionParameters) else CompanionParameters()
    # An interval such as a thirtieth of a second has been rounded, which must not add a snapshot.
    snapshots = max(-(-2 * duration // (2 * interval + 1)), 1)
    return Rules(
        eps=parameters.eps or 0.0,
        min_size=parameters.min_size,
        min_snapshots=snapshots,
        interval=interval,
        max_gap=gap,
        min_travel=float(parameters.min_travel or 0),
        min_pts=parameters.min_pts,
        strict=own.mode == "strict",
        engine=own.engine,
        buddy_radius=own.buddy_radius,
        threads=threads,
    )


def chosen(fixes: Fixes, parameters: CompanionParameters) -> CompanionParameters:
    """With every value that the search needs, as the data suggests."""
    step = usual_step(fixes)
    interval = parameters.interval or step
    gap = parameters.max_gap or round(max(INTERVALS_IN_A_GAP * interval, STEPS_IN_A_GAP * step), 6)
    parameters = completed(parameters.model_copy(update={"interval": interval, "max_gap": gap}))
    eps = parameters.eps or usual_spacing(fixes, rules_of(parameters))
    radius = min(parameters.buddy_radius or eps / 4, eps / 2) if parameters.engine == "buddy" else None
    return completed(parameters.model_copy(update={"eps": eps, "buddy_radius": radius}))


def usual_step(fixes: Fixes) -> float:
    """The median time between an object's fixes, made round unless a clock keeps it."""
    sample = np.unique(np.linspace(1, len(fixes.times), SAMPLED_STEPS).astype(np.int64))
    sample = sample[~np.isin(sample, fixes.offsets)]
    if not len(sample):
        return 1.0
    steps = fixes.times[sample] - fixes.times[sample - 1]
    median = int(np.quantile(steps, 0.5, method="lower"))
    regular = np.mean(np.abs(steps - median) <= 1) >= 0.5
    return min(
        max(median / MICROSECONDS if regular else round_seconds(median / MICROSECONDS), SHORTEST), YEAR
    )


def usual_spacing(fixes: Fixes, rules: Rules) -> float:
    """Twice the distance within which a tenth of the moving objects have a moving neighbour.

    Where most objects travel in groups, that is only the closest members of each. So it is widened, by up to eight
    times, if that reaches a distance whose doubling adds hardly any neighbours: the groups are then whole. A
    distance that merely takes in everybody does not count, unless they cover it within a few snapshots.
    """
    least = RECEIVER_ERROR if fixes.geographic else 0.0
    moving, pace = _moving(fixes, rules)
    crowds = [points for points in moving if len(points) > 1]
    trees = [(KDTree(points), points[:: len(points) // SAMPLED_OBJECTS + 1]) for points in crowds]
    nearest = np.concatenate([[], *(tree.query(some, [2])[0][:, 0] for tree, some in trees)])
    if not nearest.any():
        return least or 1.0
    radii = max(2 * np.quantile(nearest[nearest > 0], 0.1), least) * np.sqrt(2) ** np.arange(9)
    neighbours = np.sum(
        [KDTree(some).count_neighbors(tree, radii) - len(some) for tree, some in trees], axis=0
    )
    everybody = sum(len(some) * (tree.n - 1) for tree, some in trees)
    whole = (neighbours[2:] <= 1.1 * neighbours[:-2]) & ((2 * neighbours < everybody) | (radii < pace))[:-2]
    return float(f"{radii[whole.argmax()]:.2g}")


def _moving(fixes: Fixes, rules: Rules) -> tuple[list[Floats], float]:
    """In a sample of snapshots, the objects that go at a tenth of the usual pace or more; and that pace."""
    presence = Presence.of(fixes, rules.interval, rules.max_gap)
    some = np.sort(fixes.times[:: len(fixes.times) // SAMPLED_STEPS + 1])
    crowds, moves = [], []
    for snapshot in np.unique(some[:: len(some) // SAMPLED_SNAPSHOTS + 1] // rules.interval):
        objects = presence.objects[(presence.first <= snapshot) & (presence.last >= snapshot)]
        times = (snapshot + np.array([0, 1, INTERVALS_IN_A_GAP])) * rules.interval
        points = fixes.at(objects, times, rules.max_gap)
        crowds.append(points[0])
        moves.append(np.nanmax(np.linalg.norm(points - points[0], axis=2), axis=0))
    rising = np.sort(np.concatenate(moves))
    covered = np.cumsum(rising)  # Half of all the distance is covered at the usual pace or faster.
    pace = rising[np.searchsorted(covered, covered[-1] / 2)] if len(rising) else 0
    moving = [points[move >= pace / 10] for points, move in zip(crowds, moves, strict=True)]
    return moving if max(map(len, moving)) > 1 else crowds, pace
