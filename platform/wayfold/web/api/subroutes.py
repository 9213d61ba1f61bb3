"""Routes that read what TRACLUS and TraClass found."""

from flask import Response
from pydantic import BaseModel, Field, RootModel

from wayfold.runs import subroutes
from wayfold.runs.subroutes import ClassifierReport, CorridorReport, DrawnAnswers
from wayfold.store import segments
from wayfold.store.predictions import Prediction
from wayfold.web.api.packing import centred, packed
from wayfold.web.api.routing import Named, Routes, client

api = Routes("Subroutes")
MOST_SEGMENTS = 50_000


class OneCorridor(BaseModel):
    cluster: int | None = Field(None, ge=0, lt=2**31, description="By default all")


class WhichPredictions(BaseModel):
    id: str | None = Field(None, pattern=r"^[^\x00]*$", description="One trajectory; by default all")
    limit: int = Field(1000, ge=1, le=100_000)


class Predictions(RootModel[list[Prediction]]):
    pass


@api.on("GET", "/runs/<name>/corridors")
def corridors(path: Named) -> CorridorReport:
    """The corridors of a TRACLUS run with their representatives, and the entropy curve."""
    with client().engine.connect() as connection:
        return subroutes.corridors(connection, path.name)


@api.on("GET", "/runs/<name>/segments")
def corridor_segments(path: Named, query: OneCorridor) -> Response:
    """The segments in corridors, as packed arrays; a sample where they are many."""
    with client().engine.connect() as connection:
        run = subroutes.of_method(connection, path.name, "traclus", "corridors")
        clusters, ends = segments.members(connection, run.id, query.cluster, MOST_SEGMENTS)
    origin, offsets = centred(ends.reshape(-1, 2))
    return packed({"origin": origin}, clusters=clusters.astype("<i4"), ends=offsets)


@api.on("GET", "/runs/<name>/classifier")
def classifier(path: Named) -> ClassifierReport:
    """A TraClass run's scores by class, its confusion matrix, and its features with their geometries."""
    with client().engine.connect() as connection:
        return subroutes.classifier(connection, path.name)


@api.on("GET", "/runs/<name>/predictions")
def predictions(path: Named, query: WhichPredictions) -> Predictions:
    """The class of each trajectory, with the regions, routes and numbers that decided it."""
    with client().engine.connect() as connection:
        return Predictions(subroutes.explained(connection, path.name, query.id, query.limit))


@api.on("GET", "/runs/<name>/answers")
def drawn_answers(path: Named) -> DrawnAnswers:
    """The actual and predicted classes of the trajectories on the run's map."""
    with client().engine.connect() as connection:
        return subroutes.drawn_answers(connection, path.name)
