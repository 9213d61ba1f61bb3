"""Named tokens. Only a hash of each is stored, so neither the database nor a backup can sign anyone in."""

import hashlib
import hmac
import re
import secrets
from datetime import datetime, timedelta
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator
from sqlalchemy import Connection, case, func, select
from sqlalchemy.dialects.postgresql import insert

from wayfold.errors import NotFoundError, WayfoldError
from wayfold.records import Record
from wayfold.store import audit
from wayfold.store.audit import Action
from wayfold.store.queue import WORKER
from wayfold.store.tables.tokens import tokens

Role = Literal["viewer", "analyst", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)  # Each may do all that those before it may.
PREFIX = "wf_"


class TokenRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(description="Whom or what it is for. This is the actor in the audit log")
    role: Role = "viewer"
    days: float | None = Field(
        None, gt=0, le=36500, description="How long it lasts; by default until revoked"
    )

    @field_validator("name")
    @classmethod
    def _tells_who(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
            raise ValueError("Use up to 64 letters, digits and . _ @ + -, and start with a letter or a digit")
        if name.lower() == WORKER:
            raise ValueError("The audit log keeps that name for the workers")
        return name


class Token(Record):
    name: str
    role: Role
    state: Literal["active", "expired", "revoked"]
    created_by: str
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class NewToken(Token):
    token: str = Field(description="The secret. It is not stored, and is never shown again", repr=False)


STATE = case(
    (tokens.c.revoked_at.is_not(None), "revoked"),
    (tokens.c.expires_at <= func.now(), "expired"),
    else_="active",
).label("state")
COLUMNS = [STATE, *(column for column in tokens.c if column.name in Token.model_fields)]


def derived(secret: str, purpose: str) -> str:
    """A secret for one purpose, from which the first cannot be worked out."""
    return hmac.new(secret.encode(), purpose.encode(), hashlib.sha256).hexdigest()


def session_of(token: str) -> str:
    """What a browser holds instead of the token. The stored hash is of this, so it finds either."""
    return derived(token, "session")


def create(connection: Connection, actor: str, asked: TokenRequest) -> NewToken:
    secret = PREFIX + secrets.token_hex(24)
    added = insert(tokens).values(
        name=asked.name,
        role=asked.role,
        digest=_digest(session_of(secret)),
        created_by=actor,
        expires_at=func.now() + timedelta(days=asked.days) if asked.days else None,
    )
    row = connection.execute(added.on_conflict_do_nothing().returning(*COLUMNS)).first()
    if row is None:
        raise WayfoldError(
            f"There is already a token named {asked.name!r}. Choose another name or, to replace it, "
            f"first run `wayfold token revoke {asked.name}`."
        )
    details = asked.model_dump(exclude={"name"}, exclude_none=True)
    audit.record(connection, actor, Action.GRANT, asked.name, **details)
    return NewToken(**row._asdict(), token=secret)


def revoke(connection: Connection, actor: str, name: str) -> Token:
    ended = tokens.update().where(tokens.c.name == name, tokens.c.revoked_at.is_(None))
    row = connection.execute(ended.values(revoked_at=func.now()).returning(*COLUMNS)).first()
    if row is None:
        raise NotFoundError(f"There is no token named {name!r} to revoke. `wayfold token list` shows them.")
    audit.record(connection, actor, Action.REVOKE, name, role=row.role)
    return Token.model_validate(row)


def listing(connection: Connection) -> list[Token]:
    return [Token.model_validate(row) for row in connection.execute(select(*COLUMNS).order_by(tokens.c.id))]


def find(connection: Connection, session: str) -> Token | None:
    row = connection.execute(select(*COLUMNS).where(tokens.c.digest == _digest(session))).first()
    return Token.model_validate(row) if row else None


def _digest(session: str) -> bytes:
    """A token has 192 random bits, so a slow, salted hash would add nothing."""
    return hashlib.sha256(session.encode()).digest()
