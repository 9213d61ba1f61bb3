"""The `wayfold` command. Its modules import the rest of Wayfold only once a command runs."""

import atexit
import gc
import sys

import typer

from wayfold.cli.output import fail
from wayfold.discovery import modules
from wayfold.errors import WayfoldError

app = typer.Typer(
    help="Find the patterns in movement data, and keep every step that led to them. Start with `wayfold demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for group in modules(__name__):
    if hasattr(group, "app"):
        app.add_typer(group.app)


def main() -> None:
    # Imports make many objects and no garbage. Searching them, also at exit, takes a quarter of a short command.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    as_json = "--json" in sys.argv
    try:
        # For a script, a mistyped option is a refusal like any other.
        sys.exit(app(prog_name="wayfold", standalone_mode=not as_json))
    except typer.TyperException as error:
        fail(error.format_message(), as_json)
    except WayfoldError as error:
        fail(str(error), as_json)
    except Exception as error:
        from wayfold.store.database import OUTAGES, unreachable

        if not isinstance(error, OUTAGES):
            raise
        fail(str(unreachable(error)), as_json)
