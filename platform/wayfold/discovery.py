"""Finding what the modules of a package declare, so that a new module needs no entry in a list."""

import pkgutil
from importlib import import_module
from types import ModuleType


def modules(package: str) -> list[ModuleType]:
    """Import each module of a package, in order of name."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    return [import_module(f"{package}.{module.name}") for module in found]
