"""The methods: each module here declares one. Commands, forms, the API and the workers all read this list."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from wayfold.discovery import names
from wayfold.errors import WayfoldError
from wayfold.runs.method import Ability, Method
from wayfold.store.runs import RunRecord

DEFAULT = "ib"
REFUSALS: dict[Ability, str] = {
    "clusters": "puts no trajectories in clusters",
    "history": "has no merge history",
    "branches": "cannot be branched",
    "applies": "cannot be applied to other data",
    "cut": "has no other cuts",
}
KEPT_BY_AN_APPLY = ("clusters", "applies")


class _Declared(Mapping[str, Method]):
    """A method's module is imported when it is first looked up, as most commands need only one."""

    def __init__(self) -> None:
        self._names = sorted(names(__name__), key=lambda name: name != DEFAULT)

    def __getitem__(self, name: str) -> Method:
        if name not in self._names:
            raise KeyError(name)
        method: Method = import_module(f"{__name__}.{name}").METHOD
        return method

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


METHODS = _Declared()


def described() -> dict[str, dict[str, Any]]:
    return {name: method.describe() for name, method in METHODS.items()}


def find(name: str) -> Method:
    if name.lower() not in METHODS:
        raise WayfoldError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    return METHODS[name.lower()]


def can(run: RunRecord, ability: Ability) -> bool:
    return bool(getattr(find(run.method), ability)) and (run.kind != "apply" or ability in KEPT_BY_AN_APPLY)


def require(run: RunRecord, ability: Ability) -> Method:
    """The method of a run that has an ability."""
    method = find(run.method)
    if not getattr(method, ability):
        able = ", ".join(name for name, other in METHODS.items() if getattr(other, ability))
        raise WayfoldError(
            f"A run of {run.method} {REFUSALS[ability]}. That takes a run of one of these: {able}."
        )
    if not can(run, ability):
        raise WayfoldError(
            f"{run.name} only applies {run.parent}, and so {REFUSALS[ability]}. Use {run.parent} instead."
        )
    return method


def require_method(run: RunRecord, method: str, result: str) -> RunRecord:
    """The run, if it is of the one method that has some result."""
    if run.method != method:
        raise WayfoldError(
            f"{run.name} is a run of {run.method}, which has no {result}. That takes a run of {method}: "
            f"`wayfold run {method} DATASET`."
        )
    return run
