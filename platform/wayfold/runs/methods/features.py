"""Clustering by features."""

from wayfold.methods.features.parameters import FeatureParameters, GroupingParameters
from wayfold.runs.method import Method

METHOD = Method(
    "FEATURES",
    "Features",
    FeatureParameters,
    "wayfold.runs.features",
    applies=True,
    cut=GroupingParameters,
    layers=("features",),
)
