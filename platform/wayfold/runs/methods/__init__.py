"""The methods: each module here declares one. Commands, forms, the API and the workers all read this list."""

from typing import Any

from wayfold.discovery import modules
from wayfold.errors import WayfoldError
from wayfold.runs.method import Method

DEFAULT = "ib"
_declared = {module.__name__.rpartition(".")[2]: module.METHOD for module in modules(__name__)}
METHODS: dict[str, Method] = {DEFAULT: _declared[DEFAULT]} | _declared


def described() -> dict[str, dict[str, Any]]:
    return {name: method.describe() for name, method in METHODS.items()}


def find(name: str) -> Method:
    if name not in METHODS:
        raise WayfoldError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]


def require(method: str, ability: str, refusal: str) -> Method:
    """A method that has an ability. `refusal` says what its runs lack if it has not."""
    if not getattr(find(method), ability):
        able = ", ".join(name for name, other in METHODS.items() if getattr(other, ability))
        raise WayfoldError(f"A run of {method} {refusal}. That takes a run of one of these: {able}.")
    return find(method)
