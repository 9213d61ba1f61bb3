"""The client's actions on tokens."""

from wayfold.client.session import Session, name_of
from wayfold.store import tokens
from wayfold.store.tokens import NewToken, Role, Token, TokenRequest
from wayfold.validation import validated


class TokenActions(Session):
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
