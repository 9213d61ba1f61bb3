"""Checking a user's values against a Pydantic model, with errors in the user's terms."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError

from wayfold.errors import WayfoldError


def validated[M: BaseModel](model: type[M], values: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise WayfoldError(explain(error, list(model.model_fields))) from None


def explain(error: ValidationError, known: list[str]) -> str:
    sentences = []
    for problem in error.errors():
        name, reason = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
            listed = f" The parameters are: {', '.join(known)}." if known else ""
            sentences.append(f"There is no parameter {name!r}.{guess}{listed}")
        elif problem["type"] == "missing":
            sentences.append(f"Give a value for {name}.")
        elif name:
            sentences.append(f"{name} cannot be {problem['input']!r}: {reason[0].lower()}{reason[1:]}.")
        else:
            sentences.append(f"{reason[0].upper()}{reason[1:]}.")
    return " ".join(sentences)
