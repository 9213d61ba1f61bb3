"""The list of methods. Commands, forms, the API and the workers all read it."""

from dataclasses import dataclass

from wayfold.errors import WayfoldError
from wayfold.methods.ib.parameters import IBParameters
from wayfold.methods.parameters import Parameters


@dataclass(frozen=True)
class Method:
    """`module` has `perform(attempt, run)` and `warm_up()`. Only workers import it, as it is slow to load."""

    prefix: str
    parameters: type[Parameters]
    module: str


METHODS = {"ib": Method("IB", IBParameters, "wayfold.runs.ib")}


def find(name: str) -> Method:
    if name not in METHODS:
        raise WayfoldError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
