"""A run in words, the same for commands and pages."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from wayfold.runs import methods
from wayfold.runs.method import Findings
from wayfold.store.runs import RunRecord

MOST_SCALE_ERROR = 0.1
STRETCHED = "The data spans so much of the Earth that its edges are stretched. Try one region at a time."


def relation(run: RunRecord) -> str:
    if not run.parent:
        return run.kind
    if run.kind != "trial":
        return f"{run.kind} of {run.parent}"
    return f"trial within {run.within.path} of {run.parent}" if run.within else f"follow-up of {run.parent}"


def summary(run: RunRecord) -> str:
    given, method = run.parameters, methods.METHODS.get(run.method)
    if method is None:  # Other code made it.
        return _settings(given)
    if run.kind == "apply":
        return f"the model of {run.parent}"
    if run.kind in ("branch", "preview"):
        return "{} + {} forced at step {}".format(*given["merge"], given["step"])
    cut = method.cut if run.kind == "cut" else None
    fields = enumerate((cut or method.parameters).model_fields.items())
    notable = {
        name: given.get(name)
        for place, (name, field) in fields
        if not place or given.get(name) != field.default
    }
    return _settings(notable) or ("automatic" if cut else "defaults")


def findings(connection: Connection, run: RunRecord) -> Findings:
    """What a user should know of a finished run, and where to look next."""
    method = methods.find(run.method)
    if method.findings:
        found = method.findings(connection, run)
    else:
        found = Findings(
            f"`wayfold clusters {run.name}` describes the clusters, and `wayfold up` shows them on a map."
            * method.clusters
        )
    if run.metrics.get("scale_error", 0) > MOST_SCALE_ERROR:
        return replace(found, warnings=[STRETCHED, *found.warnings])
    return found


def _settings(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={_short(value)}" for name, value in values.items() if value is not None)


def _short(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
