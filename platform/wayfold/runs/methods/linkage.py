"""Hierarchical clustering over a distance between trajectories."""

from wayfold.methods.linkage.parameters import LinkageParameters, require_room
from wayfold.methods.parameters import CutParameters
from wayfold.runs.method import Method

METHOD = Method(
    "LINKAGE",
    "Linkage",
    LinkageParameters,
    "wayfold.runs.linkage",
    history=True,
    cut=CutParameters,
    check=lambda connection, dataset, parameters: require_room(dataset.trajectories),
)
