"""Who may use the web app. The checks run before every route, so a new route is safe by default."""

import hashlib
import hmac

from flask import Flask, Response, g, request
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

HOSTS = ("127.0.0.1", "localhost")
STREET_TILES = "https://tile.openstreetmap.org"
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'self'; img-src 'self' data:; connect-src 'self' {STREET_TILES}; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
COOKIE_DAYS = 30


def guard(app: Flask, token: str) -> None:
    def derived(purpose: str) -> str:
        return hmac.new(token.encode(), purpose.encode(), hashlib.sha256).hexdigest()

    # Browsers share cookies between ports, so each home names its own.
    cookie, session, csrf = f"wayfold-{derived('cookie')[:8]}", derived("session"), derived("csrf")

    @app.before_request
    def check() -> None:
        # Another name for this address means that a hostile page has pointed its own at loopback.
        if request.headers.get("Host", "").rsplit(":", 1)[0] not in HOSTS:
            raise BadRequest(f"Wayfold answers only at {' and '.join(HOSTS)}.")
        if _same(request.headers.get("Authorization"), f"Bearer {token}"):
            return
        g.signs_in = _same(request.args.get("token"), token)
        if not (g.signs_in or _same(request.cookies.get(cookie), session)):
            raise Unauthorized("This needs the token. Open the whole address that `wayfold up` prints.")
        if request.method not in ("GET", "HEAD", "OPTIONS") and not _same(
            request.headers.get("X-CSRF-Token"), csrf
        ):
            raise Forbidden("A change must come from a Wayfold page, or carry `Authorization: Bearer TOKEN`.")
        g.csrf = csrf

    @app.after_request
    def protect(response: Response) -> Response:
        if g.get("signs_in"):
            response.set_cookie(cookie, session, max_age=COOKIE_DAYS * 86400, httponly=True, samesite="Lax")
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _same(given: str | None, expected: str) -> bool:
    return hmac.compare_digest((given or "").encode(), expected.encode())
