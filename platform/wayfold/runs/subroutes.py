"""Reading what a TRACLUS or TraClass run found."""

import math

from pydantic import Field
from sqlalchemy import Connection

from wayfold.errors import NotFoundError
from wayfold.methods.features.catalogue import FEATURES
from wayfold.records import Record
from wayfold.runs import drawing
from wayfold.runs.methods import require_method
from wayfold.store import classifiers, predictions, runs, segments
from wayfold.store.classifiers import ClassFeature
from wayfold.store.predictions import ClassScore, Confusion, Prediction, Reason
from wayfold.store.runs import RunRecord
from wayfold.store.segments import CurvePoint, Representative
from wayfold.units import counted


class CorridorReport(Record):
    corridors: list[Representative]
    curve: list[CurvePoint] = Field(description="How eps was chosen; empty if it was given")
    warnings: list[str]


class ClassifierReport(Record):
    classes: list[str] = Field(description="Those of the model, then any others that the data has")
    predicted: dict[str, int] = Field(description="How many trajectories were given each class")
    scores: list[ClassScore]
    confusion: list[Confusion] = Field(description="Cross-validation counts a trajectory once in each repeat")
    features: list[ClassFeature] = Field(description="The most important first")
    routes: list[Representative]
    warnings: list[str]


class DrawnAnswers(Record):
    """For each trajectory on the run's map. The numbers are places in the report's classes."""

    actual: list[int] = Field(description="-1 for none")
    predicted: list[int]
    given: list[list[int]] = Field(description="Every class that it was given, in any repeat")


def of_method(connection: Connection, name: str, method: str, lack: str) -> RunRecord:
    return require_method(runs.finished(connection, name), method, lack)


def warnings(run: RunRecord) -> list[str]:
    """What a user should know before trusting the result."""
    metrics, found = run.metrics, []
    if metrics.get("corridors") == 0:
        found.append("No corridor was found. Try a larger eps, or a smaller min_lns or min_trajectories.")
    if metrics.get("eps_at_end_of_curve"):
        found.append(
            "The entropy is least at an end of its curve, so the data suggests no clear eps. Sweep over eps."
        )
    if small := int(metrics.get("classes_under_psi", 0)):
        found.append(
            f"{counted(small, 'class has', 'classes have')} fewer than psi trajectories, and so no regions."
        )
    if metrics.get("seen_in_training"):
        found.append(
            f"The model was trained on this dataset, so these scores flatter it. {run.parent} has the fair ones."
        )
    if "accuracy_spread" in metrics:
        # Repeats reuse the same trajectories, so only the folds of one repeat count as evidence.
        doubt = metrics["accuracy_spread"] / run.parameters["folds"] ** 0.5
        if metrics["accuracy"] <= metrics["majority_baseline"] + doubt:
            found.append("It is no better than always answering with the largest class. Do not rely on it.")
    elif metrics.get("unmatched", 0) > run.trajectories / 2:
        found.append(
            "Most trajectories meet none of the model's regions or routes. Are they from the same area?"
        )
    return found


def corridors(connection: Connection, name: str) -> CorridorReport:
    run = of_method(connection, name, "traclus", "corridors")
    return CorridorReport(
        corridors=segments.read_representatives(connection, run.name),
        curve=segments.read_curve(connection, run.id),
        warnings=warnings(run),
    )


def classifier(connection: Connection, name: str) -> ClassifierReport:
    run = of_method(connection, name, "traclass", "classifier")
    return ClassifierReport(
        classes=_classes(connection, run),
        predicted=predictions.tally(connection, run.id),
        scores=predictions.read_scores(connection, run.name),
        confusion=predictions.read_confusion(connection, run.id),
        features=classifiers.read_features(connection, run.name),
        routes=segments.read_representatives(connection, run.name),
        warnings=warnings(run),
    )


def explained(
    connection: Connection, name: str, trajectory: str | None = None, most: int | None = None
) -> list[Prediction]:
    run = of_method(connection, name, "traclass", "predictions")
    model = _trained(connection, run)
    found = predictions.read(connection, run.id, model, trajectory, most)
    if not found:
        raise NotFoundError(
            f"{run.name} has no trajectory {trajectory!r}. `wayfold explain {run.name}` lists them."
        )
    usual = _usual(connection, model)

    def noted(reason: Reason, label: str) -> Reason:
        foreign = reason.label not in (None, label) and reason.amount
        note = "which speaks against the next class" if foreign else usual.get(reason.name)
        return reason.model_copy(update={"note": note})

    return [
        one.model_copy(update={"reasons": [noted(why, one.label) for why in one.reasons]}) for one in found
    ]


def _usual(connection: Connection, model: int) -> dict[str, str]:
    """The middle of each number in the model's training set, in words."""
    settings = classifiers.read_settings(connection, model)
    if not settings["numbers"]:
        return {}
    # The last of the places is the range, as the logarithm of 1 + range / unit.
    spread = classifiers.read_arrays(connection, model, "means")["means"][-1]
    values = {"range": settings["partition"][0] * math.expm1(spread)} | {
        scale["feature"]: scale["knee"] * math.expm1(scale["centre"]) if scale["knee"] else scale["centre"]
        for scale in settings["numbers"]["scales"]
        if scale["feature"] != "direction"
    }
    length = "m" if settings["projection"] else "units"
    units = {name: feature.unit.format(length=length) for name, feature in FEATURES.items()} | {
        "range": length
    }
    return {
        name: f"usually {float(f'{value:.3g}'):.12g} {units[name]}".strip() for name, value in values.items()
    }


def drawn_answers(connection: Connection, name: str) -> DrawnAnswers:
    run = of_method(connection, name, "traclass", "predictions")
    shown = drawing.of_run(connection, run)
    numbers: dict[str | None, int] = {label: n for n, label in enumerate(_classes(connection, run))}
    answers = predictions.answers(connection, run.id, shown.roster.keys[shown.leaves])
    return DrawnAnswers(
        actual=[numbers.get(shown.roster.labels[leaf], -1) for leaf in shown.leaves.tolist()],
        predicted=[numbers[label] for label, _ in answers],
        given=[[numbers[one] for one in given or [label]] for label, given in answers],
    )


def _trained(connection: Connection, run: RunRecord) -> int:
    """The run that holds the model: this one, or the one that it applies."""
    source = (
        runs.find(connection, run.parent, even_deleted=True) if run.kind == "apply" and run.parent else run
    )
    return source.id


def _classes(connection: Connection, run: RunRecord) -> list[str]:
    known: list[str] = classifiers.read_settings(connection, _trained(connection, run))["classes"]
    return known + sorted(
        {cell.actual for cell in predictions.read_confusion(connection, run.id)}.difference(known)
    )
