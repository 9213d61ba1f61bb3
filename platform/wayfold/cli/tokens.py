"""The commands for named tokens."""

import sys
from typing import Annotated, Literal

import typer

from wayfold import connect
from wayfold.cli.options import (
    AsJson,
)
from wayfold.cli.output import print_json, print_table

app, group = typer.Typer(), typer.Typer(help="Make, list and revoke tokens for the web app and the API.")
app.add_typer(group, name="token")
Name = Annotated[
    str, typer.Argument(metavar="NAME", help="Whom or what it is for: the actor in the audit log.")
]


@group.command()
def create(
    name: Name,
    role: Annotated[
        Literal["viewer", "analyst", "admin"],
        typer.Option(help="A viewer reads; an analyst also loads, runs and deletes; an admin may do all."),
    ] = "viewer",
    days: Annotated[
        float | None, typer.Option(help="How long it lasts; by default until it is revoked.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a token and print it, this once."""
    made = connect().create_token(name, role, days)
    if as_json:
        print_json(made)
        return
    print(
        f"The token of {made.name}, as {made.role}. It is not stored, so copy it now.\n"
        "Paste it into the web app's sign-in page, or send it as `Authorization: Bearer TOKEN`.",
        file=sys.stderr,
    )
    print(made.token)


@group.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens, without their secrets."""
    found = connect().tokens()
    if as_json:
        print_json(found)
    elif found:
        rows = [
            (one.name, one.role, one.state, one.created_by, one.created_at, one.expires_at) for one in found
        ]
        print_table(["name", "role", "state", "made by", "made", "expires"], rows)
    else:
        print("There are no named tokens. `wayfold token create NAME --role ROLE` makes one.")


@group.command()
def revoke(name: Name, as_json: AsJson = False) -> None:
    """End a token at once, also in the browsers that signed in with it."""
    ended = connect().revoke_token(name)
    print_json(ended) if as_json else print(f"Revoked the token of {ended.name}.")


@group.callback(invoke_without_command=True)
def by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_tokens(as_json)
