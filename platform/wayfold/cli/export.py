"""Commands on export."""

import typer

app = typer.Typer()
