"""The `wayfold` command. Its modules import the rest of Wayfold only once a command runs."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from wayfold.cli.contents import Contents
from wayfold.cli.output import fail
from wayfold.discovery import modules
from wayfold.errors import WayfoldError
lazy from wayfold.store.database import OUTAGES, unreachable
lazy from wayfold.version import code_version

GROUPS: list[typer.Typer] = [module.app for module in modules(__name__) if hasattr(module, "app")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wayfold {code_version()}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the patterns in movement data, and keep every step that led to them. Start with `wayfold demo`."""


def _joined(groups: list[typer.Typer]) -> typer.Typer:
    root = typer.Typer(
        cls=Contents,
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for group in groups:
        root.add_typer(group)
    return root


def _has(group: typer.Typer, name: str) -> bool:
    return any(one.callback and one.callback.__name__ == name for one in group.registered_commands)


app = _joined(GROUPS)


def main() -> None:
    # Imports make many objects and no garbage. Searching them, also at exit, takes a quarter of a short command.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    as_json = "--json" in sys.argv
    # Typer sets up every command that it is given, so it gets only the module of the one that was asked for.
    needed = [group for group in GROUPS if any(_has(group, name) for name in sys.argv[1:2])]
    try:
        # For a script, a mistyped option is a refusal like any other.
        sys.exit(_joined(needed or GROUPS)(prog_name="wayfold", standalone_mode=not as_json))
    except typer.TyperException as error:
        fail(error.format_message(), as_json)
    except WayfoldError as error:
        fail(str(error), as_json)
    except Exception as error:
        if not isinstance(error, OUTAGES):
            raise
        fail(str(unreachable(error)), as_json)
