"""A model as JSON and plain arrays. Stored models must go on opening, so a change here needs a new format."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from wayfold.arrays import Arrays
from wayfold.errors import WayfoldError
from wayfold.methods.features.measuring import StopRule
from wayfold.methods.features.scaling import Scale
from wayfold.methods.traclass.classifiers import Forest, Linear
from wayfold.methods.traclass.model import Encoder, Model
from wayfold.methods.traclass.numeric import Numbers
from wayfold.methods.traclass.patterns import Patterns
from wayfold.methods.traclass.routes import Route
from wayfold.methods.traclass.segments import Metric
from wayfold.tracks.projection import Projection

FORMAT = 1


def as_data(model: Model) -> tuple[dict[str, Any], Arrays]:
    encoder = model.encoder
    patterns, numbers = encoder.patterns, encoder.numbers
    settings = {
        "format": FORMAT,
        "classes": model.classes,
        "majority": model.majority,
        "classifier": "svm" if isinstance(model.classifier, Linear) else "forest",
        "projection": encoder.projection and asdict(encoder.projection),
        "partition": [encoder.unit, encoder.advantage, encoder.min_length],
        "metric": list(patterns.metric),
        "routes": [[route.label, route.reach, len(route.cores)] for route in patterns.routes],
        "links": [list(link) for link in patterns.links],
        "numbers": numbers
        and {"rule": asdict(numbers.rule), "scales": [asdict(scale) for scale in numbers.scales]},
    }
    arrays = {
        "boxes": patterns.boxes,
        "box_labels": patterns.box_labels,
        "cores": np.vstack([np.empty((0, 4)), *(route.cores for route in patterns.routes)]),
        **({"means": numbers.means, "spreads": numbers.spreads} if numbers else {}),
    }
    return settings, arrays | model.classifier._asdict()


def from_data(settings: Mapping[str, Any], arrays: Arrays) -> Model:
    if settings["format"] > FORMAT:
        raise WayfoldError("This model was stored by a newer Wayfold. Upgrade this one, or train it again.")
    routes, start = [], 0
    for label, reach, count in settings["routes"]:
        routes.append(Route(label, float(reach), arrays["cores"][start : (start := start + count)]))
    across, along, angle, directed = settings["metric"]
    metric = Metric(float(across), float(along), float(angle), directed)
    patterns = Patterns(
        metric, arrays["boxes"], arrays["box_labels"], routes, list(map(tuple, settings["links"]))
    )
    if numbers := settings["numbers"]:
        scales = [Scale(**scale) for scale in numbers["scales"]]
        numbers = Numbers(StopRule(**numbers["rule"]), scales, arrays["means"], arrays["spreads"])
    unit, advantage, min_length = settings["partition"]
    projection = settings["projection"] and Projection(**settings["projection"])
    kind = Linear if settings["classifier"] == "svm" else Forest
    return Model(
        settings["classes"],
        settings["majority"],
        Encoder(projection, unit, advantage, min_length, patterns, numbers),
        kind._make(arrays[name] for name in kind._fields),
    )
