"""Routes for named tokens."""

from flask import g
from pydantic import RootModel

from wayfold.records import Record
from wayfold.store.tokens import NewToken, Role, Token, TokenRequest
from wayfold.web.api.routing import Named, Routes, client

api = Routes("Tokens")


class Tokens(RootModel[list[Token]]):
    pass


class Identity(Record):
    name: str
    role: Role


@api.on("GET", "/me")
def identity() -> Identity:
    """The name and the role of the token that asks."""
    return Identity.model_validate(g.caller)


@api.on("GET", "/tokens", role="admin")
def list_tokens() -> Tokens:
    """Every named token, without its secret."""
    return Tokens(client().tokens())


@api.on("POST", "/tokens", 201, role="admin")
def create_token(body: TokenRequest) -> NewToken:
    """Make a token. Its secret is in this answer and nowhere else."""
    return client().create_token(body.name, body.role, body.days)


@api.on("POST", "/tokens/<name>/revoke", role="admin")
def revoke_token(path: Named) -> Token:
    """End a token at once, also in the browsers that signed in with it."""
    return client().revoke_token(path.name)
