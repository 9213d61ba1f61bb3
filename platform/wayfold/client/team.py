"""The client's actions on tokens, backups and the checking of runs."""

from copy import copy
from typing import Self

from wayfold.client.runs import RunActions
from wayfold.client.session import name_of
from wayfold.store import tokens
from wayfold.store.tokens import NewToken, Role, Token, TokenRequest
from wayfold.validation import validated


class TeamActions(RunActions):
    def acting_as(self, actor: str) -> Self:
        """A client on the same connections whose changes are logged under another name."""
        other = copy(self)
        other.actor, other._pool, other._broker = actor, self._pool, self._broker
        return other

    def create_token(self, name: str, role: Role = "viewer", days: float | None = None) -> NewToken:
        """Make a token for the web app and the API. Its secret is in this answer and nowhere else."""
        asked = validated(TokenRequest, {"name": name, "role": role, "days": days})
        with self.engine.begin() as connection:
            return tokens.create(connection, self.actor, asked)

    def tokens(self) -> list[Token]:
        """Every named token, oldest first, the revoked and expired ones too."""
        with self.engine.connect() as connection:
            return tokens.listing(connection)

    def revoke_token(self, name: str) -> Token:
        """End a token at once, also in the browsers that signed in with it."""
        with self.engine.begin() as connection:
            return tokens.revoke(connection, self.actor, name_of(name))
