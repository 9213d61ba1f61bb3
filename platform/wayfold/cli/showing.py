"""How commands print runs and datasets."""

from collections.abc import Sequence
from textwrap import shorten

from wayfold.cli.output import print_columns, print_fields, print_json, print_table, print_warnings, settings
lazy from wayfold.client import Run
lazy from wayfold.runs.ranking import SCORES
lazy from wayfold.store.clusters import Outliers
lazy from wayfold.store.datasets import Dataset

LISTED_CHARACTERS = 100


def print_dataset(dataset: Dataset, runs: Sequence[Run]) -> None:
    fields = dataset.model_dump(include={"trajectories", "points", "labelled", "times", "parent"})
    print_fields(
        {
            "dataset": f"{dataset.name}, version {dataset.version}",
            **fields,
            "space": "geographic" if dataset.geographic else "planar",
            "extent": "x {0:.8g} to {2:.8g}, y {1:.8g} to {3:.8g}".format(*dataset.extent),
            "loaded": dataset.created_at,
        }
    )
    if runs:
        print()
        print_runs(runs)


def print_outliers(found: Outliers) -> None:
    if not found.outliers:
        print("It has no noise, and scores no outliers.")
        return
    rows = [dict(one) | {"cluster": "noise" if one.cluster < 0 else one.cluster} for one in found.outliers]
    print_columns({title.replace("_", " "): [row[title] for row in rows] for title in rows[0]})
    print(
        f"\nThese are the {len(rows)} that fit worst. The noise holds {found.noise:,}. analytics.assignments has all."
    )


def print_runs(listed: Sequence[Run]) -> None:
    scores = [
        name
        for name in ("clusters", "accuracy", "silhouette", "retained")
        if any(name in one.metrics for one in listed)
    ]
    rows = [
        (
            one.name,
            one.relation,
            one.dataset,
            "deleted" if one.deleted else one.state,
            *map(one.metrics.get, scores),
            one.seconds and round(one.seconds, 2),
            shorten(one.summary, LISTED_CHARACTERS, placeholder=" ..."),
        )
        for one in listed
    ]
    print_table(["run", "kind", "dataset", "state", *scores, "seconds", "parameters"], rows)


def print_run(one: Run, as_json: bool) -> None:
    if as_json:
        print_json(one)
        return
    stages = {
        name.removeprefix("seconds_"): round(value, 2)
        for name, value in one.metrics.items()
        if name.startswith("seconds_")
    }
    unlisted = ("clusters", *SCORES, "information", "moved", "scale_error", "leaves", "retained_by_leaves")
    others = {
        name: value
        for name, value in one.metrics.items()
        if name not in unlisted and not name.startswith("seconds_") and (value or name != "noise")
    }
    print_fields(
        {
            "run": f"{one.name}, {'an' if one.kind == 'apply' else 'a'} {one.relation}",
            "state": f"{one.state}, {one.stage} {one.progress or 0:.0%}" if one.stage else one.state,
            "error": one.error,
            "dataset": f"{one.dataset}, version {one.dataset_version}, {one.trajectories:,} trajectories",
            "parameters": settings(one.parameters),
            **{name: one.metrics.get(name) for name in ("clusters", *SCORES)},
            **{name.replace("_", " "): value for name, value in others.items()},
            "summarised": _summary(one),
            "best cuts": _best_cuts(one),
            "seconds": one.seconds and f"{one.seconds:.2f}" + (f" ({settings(stages)})" if stages else ""),
        }
    )
    if one.state == "done" and not one.deleted:
        found = one.findings()
        if found.table or found.advice:
            print()
        print_columns(found.table)
        if found.advice:
            print(found.advice)
        print_warnings(found.warnings)


def _summary(one: Run) -> str | None:
    if "leaves" not in one.metrics:
        return None
    kept = one.metrics["retained_by_leaves"]
    return f"into {one.metrics['leaves']:,.0f} leaves, which keep {kept:.1%} of the information"


def _best_cuts(one: Run) -> str:
    counts = ", ".join(
        f"{cut.clusters}{' (stands out)' if cut.stands_out else ''}" for cut in one.suggested_cuts
    )
    return counts + (
        "; none stands out" if counts and not any(cut.stands_out for cut in one.suggested_cuts) else ""
    )
