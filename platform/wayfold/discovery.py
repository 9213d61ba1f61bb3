"""Finding what the modules of a package declare, so that a new module needs no entry in a list."""

import pkgutil
from importlib import import_module
from types import ModuleType


def names(package: str) -> list[str]:
    """Those of a package's modules, in order."""
    return [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]


def modules(package: str) -> list[ModuleType]:
    """Import each module of a package, in order of name."""
    return [import_module(f"{package}.{name}") for name in names(package)]
