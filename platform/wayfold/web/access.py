"""Who may use the web app. The checks run before every route, so a new route is safe by default."""

import hmac
import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from flask import Flask, Response, g, redirect, request
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized
from werkzeug.wrappers import Response as Redirect

from wayfold.client import Client
from wayfold.store import tokens
from wayfold.store.tokens import ROLES, Role, derived, session_of

Need = Role | Literal["anyone"]

LOOPBACK = ("127.0.0.1", "localhost")
READS = ("GET", "HEAD", "OPTIONS")
STREET_TILES = "https://tile.openstreetmap.org"
POLICY = (
    f"default-src 'self'; img-src 'self' data:; connect-src 'self' {STREET_TILES}; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)
HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
COOKIE_DAYS = 30
NO_TOKEN = "This needs a token. Open the whole address that `wayfold up` prints, or ask an admin for one."


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role
    session: str = field(repr=False)

    @property
    def roles(self) -> tuple[Role, ...]:
        """Its own, and those that it includes."""
        return ROLES[: ROLES.index(self.role) + 1]


def usual_role(method: str) -> Role:
    return "viewer" if method.upper() in READS else "analyst"


def needs[V: Callable[..., Any]](role: Need) -> Callable[[V], V]:
    """Mark a view that needs another role than its method's usual one."""

    def mark(view: V) -> V:
        vars(view)["role"] = role
        return view

    return mark


def role_needed(app: Flask, endpoint: str | None, method: str) -> Need:
    """Where no route matches, any token may be told so."""
    return getattr(app.view_functions[endpoint], "role", usual_role(method)) if endpoint else "viewer"


def guard(app: Flask, client: Client, token: str, hosts: Collection[str] = ()) -> None:
    """`token` is the home's own: an admin's, which acts as `client.actor` and needs no database."""
    names = {*LOOPBACK, *(host.lower() for host in hosts)}
    # Browsers share cookies between ports, so on loopback each home names its own.
    own_cookie, own_session = f"wayfold-{derived(token, 'cookie')[:8]}", session_of(token)

    def cookie() -> str:
        return own_cookie if _host() in LOOPBACK else "wayfold"

    def identify(session: str) -> Caller:
        if token and _same(session, own_session):
            return Caller(client.actor, "admin", session)
        with client.engine.connect() as connection:
            found = tokens.find(connection, session)
        if found is None:
            raise Unauthorized(NO_TOKEN)
        if found.state != "active":
            raise Unauthorized(f"The token {found.name!r} is {found.state}. Ask an admin for a new one.")
        return Caller(found.name, found.role, session)

    def from_browser() -> Caller:
        given = request.args.get("token", "").strip()
        if not (session := session_of(given) if given else request.cookies.get(cookie())):
            raise Unauthorized(NO_TOKEN)
        caller = identify(session)
        csrf = derived(caller.session, "csrf")
        if request.method not in READS and not _same(
            request.headers.get("X-CSRF-Token") or request.form.get("csrf"), csrf
        ):
            raise Forbidden("A change must come from a Wayfold page, or carry `Authorization: Bearer TOKEN`.")
        g.csrf, g.signs_in = csrf, bool(given)
        return caller

    @app.before_request
    def check() -> None:
        needed = role_needed(app, request.endpoint, request.method)
        if needed == "anyone":
            return
        # Another name for this address means that a hostile page has pointed its own at it.
        if not {_host(), "*"} & names:
            raise BadRequest(f"Wayfold answers only at {' and '.join(sorted(names))}.")
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        g.caller = caller = (
            identify(session_of(bearer.strip())) if scheme.lower() == "bearer" else from_browser()
        )
        if needed not in caller.roles:
            raise Forbidden(
                f"This needs the role {needed}, and the token {caller.name!r} has the role {caller.role}. "
                "Ask an admin for another token."
            )

    @app.route("/sign-out", methods=["POST"])  # `post` would list it in the API's description.
    @needs("viewer")
    def sign_out() -> Redirect:
        """End a browser's session."""
        response, g.signs_in = redirect("/", 303), False
        response.delete_cookie(cookie())
        return response

    @app.template_global()
    def style_nonce() -> str:
        """Lets a page hold its own style, as one must that is shown before its visitor may fetch any."""
        return str(g.setdefault("nonce", secrets.token_hex(16)))

    @app.after_request
    def protect(response: Response) -> Response:
        if g.get("signs_in"):
            lasts, secure = COOKIE_DAYS * 86400, request.is_secure
            response.set_cookie(
                cookie(), g.caller.session, lasts, httponly=True, samesite="Lax", secure=secure
            )
        own_style = f"; style-src 'nonce-{g.nonce}'" if "nonce" in g else ""
        response.headers.update(HEADERS | {"Content-Security-Policy": POLICY + own_style})
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _host() -> str:
    """The request's host, without its port."""
    host = request.headers.get("Host", "").lower()
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def _same(given: str | None, expected: str) -> bool:
    return hmac.compare_digest((given or "").encode(), expected.encode())
