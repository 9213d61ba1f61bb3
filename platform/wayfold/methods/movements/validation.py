"""How well a model of some trips predicts others, beside a Markov chain and the shortest path."""

from dataclasses import replace

import numpy as np

from wayfold.arrays import Floats, Ints
from wayfold.methods.movements.graph import Graph, Transitions, build
from wayfold.methods.movements.mining import mine
from wayfold.methods.movements.routes import STOP, Routes
from wayfold.methods.movements.search import Search
from wayfold.methods.movements.trips import Trips, columns_and_rows, find
from wayfold.progress import Progress, silent
from wayfold.tracks.ragged import offsets_of
from wayfold.tracks.resample import sample

PSEUDOCOUNT = 0.1
MODEL_SHARE = 0.8  # The rest is the chain's, which keeps a trip that the model cannot spell finite.
QUERIES, TOP = 200, 5


def validate(
    training: Trips,
    test: Trips,
    min_sup: int | None = None,
    transitions: Transitions = "smoothed",
    keys: Ints | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, float]:
    """Nothing if either part has no trips."""
    if not len(training) or not len(test):
        return {}
    graph = build(mine(training, min_sup, keys), transitions)
    model, chain = graph.log_likelihoods(test), markov_log_likelihoods(graph.routes, test)
    mixed = np.logaddexp(model + np.log(MODEL_SHARE), chain + np.log(1 - MODEL_SHARE))
    symbols = (test.visits + test.count) * np.log(2)
    each = np.repeat(np.arange(len(test)), test.weights)
    return {
        "held_out_trips": test.count,
        "coverage": float(np.average(np.isfinite(model), weights=test.weights)),
        "bits_per_step": float(-mixed @ test.weights / symbols),
        "markov_bits_per_step": float(-chain @ test.weights / symbols),
        **_recovery(graph, training, test.take(each[sample(len(each), QUERIES, seed)]), progress),
    }


def markov_log_likelihoods(routes: Routes, trips: Trips) -> Floats:
    """Under a first-order chain over cells. Every unknown cell is one more state, with no counts."""
    counts = np.vstack([routes.outcomes[: len(routes.keys)], np.zeros(5)]) + PSEUDOCOUNT
    starts = np.append(routes.openings.sum(axis=1), 0) + PSEUDOCOUNT
    chances = counts / counts.sum(axis=1, keepdims=True)
    keys, offsets = trips.keys()
    cells = find(routes.keys, keys)
    steps = np.add.reduceat(
        np.log(chances[cells, np.insert(trips.steps, trips.offsets[1:], STOP)]), offsets[:-1]
    )
    first = cells[offsets[:-1]]
    return np.asarray(steps + np.log(starts[first] / starts.sum() / (1 - chances[first, STOP])))


def _recovery(graph: Graph, training: Trips, asked: Trips, progress: Progress) -> dict[str, float]:
    """The mean overlap of each trip with what its first and last cell alone lead to. No answer scores 0."""
    routes, lasts = graph.routes, training.lasts()
    chain, network = _cell_graphs(routes)
    keys, offsets = asked.keys()
    scores, unseen = np.zeros((len(asked), 5)), np.zeros(len(asked), bool)
    for i, trip in enumerate(np.split(keys, offsets[1:-1])):
        progress("validating", i / len(asked))
        ends = routes.keys == trip[0], routes.keys == trip[-1]
        likely = [found.cells for found in Search(graph, *ends).movements(TOP)]
        markov, shortest = (
            [found.cells for found in Search(one, *ends).movements(1)]
            for one in (chain, _straightened(network, trip[0], trip[-1]))
        )
        alike = (
            training.take(np.flatnonzero((training.first == trip[0]) & (lasts == trip[-1])))
            .timeless()
            .distinct()
        )
        commonest = [alike.take(np.array([alike.weights.argmax()])).keys()[0]] if len(alike) else []
        answers = (likely[:1], likely, markov, shortest, commonest)
        scores[i] = [max((overlap(trip, path) for path in paths), default=0) for paths in answers]
        unseen[i] = not len(alike)
    names = [
        "recovery",
        f"recovery_top{TOP}",
        "markov_recovery",
        "shortest_path_recovery",
        "commonest_trip_recovery",
    ]
    metrics = dict(zip(names, scores.mean(axis=0).tolist(), strict=True)) | {
        "unseen_pairs": float(unseen.mean())
    }
    if unseen.any():
        metrics |= dict(
            zip([f"{name}_unseen" for name in names[:-1]], scores[unseen].mean(axis=0).tolist(), strict=False)
        )
    return metrics


def overlap(one: Ints, other: Ints) -> float:
    """The Jaccard index of the directed steps of two sequences of cells."""
    first, second = ({*zip(cells[:-1].tolist(), cells[1:].tolist(), strict=True)} for cells in (one, other))
    return len(first & second) / len(first | second)


def _cell_graphs(routes: Routes) -> tuple[Graph, Graph]:
    """The steps that trips took: with the chain's probabilities, and all alike."""
    count = len(routes.keys)
    outcomes, nowhere = routes.outcomes[:count], np.full((count, 4), -1)
    cells = replace(
        routes,
        cell=np.arange(count),
        length=np.ones(count, np.int64),
        shorter=np.full(count, -1),
        following=nowhere,
        outcomes=outcomes,
        starts=routes.starts[:count],
    )
    taken = outcomes[:, :STOP] > 0
    chances = taken * (outcomes[:, :STOP] + PSEUDOCOUNT) / (outcomes + PSEUDOCOUNT).sum(axis=1, keepdims=True)
    edges = (offsets_of(taken.sum(axis=1)), np.nonzero(taken)[1].copy(), routes.neighbours[taken])
    chain, network = (
        Graph(cells, *edges, weights[taken], np.ones(count), weights, routes.neighbours)
        for weights in (chances, taken / 4)
    )
    return chain, network


def _straightened(network: Graph, origin: int, destination: int) -> Graph:
    """A grid has many shortest paths. Prefer the one that keeps nearest to the straight line."""
    routes = network.routes
    (x, y), (east, north) = (
        columns_and_rows(routes.keys - origin),
        columns_and_rows(np.array([destination - origin])),
    )
    aside = np.abs(x * north - y * east)
    bias = 1 - 1e-5 * aside / (aside.max() + 1)
    return replace(
        network,
        probability=network.probability * bias[network.target],
        opening=network.opening * bias[routes.neighbours],
    )
